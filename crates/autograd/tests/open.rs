//! Shared, unused and frozen parameters, sums over passes, the small ops, and wrong shapes.

use gsmax_autograd::{Layout, Linear, Parameters, Region, Role, Sgd, Tape, Tensor};
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Device, Error, Result};

/// Two layers of one input and one output, each with the weight 3 and the bias 1.
struct Bench {
    device: Device,
    layers: [Linear; 2],
    parameters: Parameters,
    step: Buffer,
}

impl Bench {
    fn new(roles: [Role; 2]) -> Self {
        let (device, mut layout) = (gsmax_cpu::device(), Layout::default());
        let layers = ["a", "b"].map(|name| Linear {
            weight: layout.add_matrix(format!("{name}.weight"), 1, 1),
            bias: layout.add_parameter(format!("{name}.bias"), &[1]),
        });
        let role = |region: &Region| roles[usize::from(region.name.starts_with('b'))];
        let value =
            |region: &Region| Ok::<_, Error>(vec![if region.shape.len() == 2 { 3.0 } else { 1.0 }]);
        let parameters =
            Parameters::load(&device, &layout, DType::F32.into(), role, value).unwrap();
        Self { step: device.upload(&[0u32]).unwrap(), device, layers, parameters }
    }

    fn tape(&mut self) -> Tape<'_> {
        Tape::training(&self.device, &mut self.parameters, Rng::new(0), self.step.view())
    }

    /// Sends 2 through these layers in turn, and gives the gradient of each trained parameter.
    fn gradients(&mut self, through: &[usize]) -> Result<Vec<f32>> {
        let (layers, x) = (self.layers, tensor(&[2.0], &[1, 1]));
        let mut tape = self.tape();
        let y = through.iter().try_fold(x, |x, &layer| tape.linear(&x, layers[layer]))?;
        tape.minimise(&y)?;
        let flat: Vec<f32> = self.device.download(self.parameters.gradients())?;
        Ok(self.parameters.trained().iter().map(|region| flat[region.range.start]).collect())
    }
}

fn tensor(values: &[f32], shape: &[usize]) -> Tensor {
    Tensor::new(gsmax_cpu::device().upload(values).unwrap(), shape).unwrap()
}

#[test]
fn gradients_are_summed_until_a_step_and_an_unused_layer_gets_zeros() {
    let mut bench = Bench::new([Role::Trained; 2]);
    assert_eq!(bench.gradients(&[0, 0]).unwrap(), [13.0, 4.0, 0.0, 0.0]);
    assert_eq!(bench.gradients(&[0, 1]).unwrap(), [19.0, 7.0, 7.0, 1.0]);
    let (sgd, no_rate) =
        (Sgd { momentum: 0.0, nesterov: false, weight_decay: 0.0 }, tensor(&[0.0], &[1]));
    bench.parameters.update(&bench.device, sgd, no_rate.view(), bench.step.view()).unwrap();
    assert_eq!(bench.gradients(&[1]).unwrap(), [0.0, 0.0, 2.0, 1.0]);
}

#[test]
fn gradients_pass_a_frozen_layer_but_not_a_fixed_one() {
    assert_eq!(Bench::new([Role::Trained, Role::Frozen]).gradients(&[0, 1]).unwrap(), [6.0, 3.0]);
    assert_eq!(Bench::new([Role::Fixed, Role::Trained]).gradients(&[0, 1]).unwrap(), [7.0, 1.0]);
    let error = Bench::new([Role::Trained, Role::Fixed]).gradients(&[0, 1]).unwrap_err();
    assert!(error.to_string().starts_with("b.weight is fixed"), "{error}");
}

#[test]
fn a_wrong_shape_is_named() {
    let mut bench = Bench::new([Role::Trained; 2]);
    let (layer, wide, tall) =
        (bench.layers[0], tensor(&[0.0; 6], &[2, 3]), tensor(&[0.0; 6], &[3, 2]));
    let mut tape = bench.tape();
    let message = |result: Result<Tensor>| result.err().unwrap().to_string();
    assert_eq!(
        message(tape.add(&wide, &tall)),
        "add takes two tensors of [2, 3], but it was given the shape [3, 2]"
    );
    assert_eq!(
        message(tape.linear(&wide, layer)),
        "a.weight takes 1 values for each item, but it was given the shape [2, 3]"
    );
    assert!(message(tape.matmul(&wide, &wide)).contains("a second matrix of 3 rows"));
    assert!(message(tape.multiply(&wide, &tall)).contains("the last axes of [2, 3]"));
    assert!(message(wide.reshape(&[4])).contains("6 elements"));
    let error = tape.backward(wide.tracked(), tensor(&[1.0], &[1])).unwrap_err();
    assert_eq!(error.to_string(), "a gradient of 1 f32 does not fit a tensor of [2, 3] f32");
}

#[test]
fn the_small_ops_agree_with_central_differences() {
    let loss_and_gradient = |values: &[f32]| -> Result<(f32, Vec<f32>)> {
        let (mut bench, device) = (Bench::new([Role::Trained; 2]), gsmax_cpu::device());
        let (mut tape, x) = (bench.tape(), tensor(values, &[3, 4]).tracked());
        let taken = tape.gather(&x, &Tensor::new(device.upload(&[2u32, 0, 2, 1, 2])?, &[5])?)?;
        let (units, row) = (tape.unit_length(&taken)?, tape.sum_rows(&x)?);
        let weighted = tape.multiply(&units, &row)?;
        let scores = tape.matmul_transposed(&weighted, &x)?;
        let mixed = tape.matmul(&scores, &x.reshape(&[4, 3])?.reshape(&[3, 4])?)?;
        let (mixed, mean) = (tape.gelu(&mixed)?, tape.mean(&x)?);
        let mixed = tape.multiply(&mixed, &mean)?;
        let loss = tape.squared_error(&mixed, &taken)?;
        tape.minimise(&loss)?;
        Ok((device.download(loss.view())?[0], device.download(x.take_gradient().unwrap().view())?))
    };
    let values = Vec::from_iter((0..12).map(|at| Rng::new(3).uniform(at) as f32 - 0.2));
    let (_, gradient) = loss_and_gradient(&values).unwrap();
    for (at, expected) in gradient.into_iter().enumerate() {
        let [ahead, behind] = [1e-2, -1e-2].map(|step| {
            let mut moved = values.clone();
            moved[at] += step;
            loss_and_gradient(&moved).unwrap().0
        });
        let measured = (ahead - behind) / 2e-2;
        assert!(
            (measured - expected).abs() < 1e-4 + 5e-3 * expected.abs(),
            "{at}: {measured}, not {expected}"
        );
    }
}
