//! The analyses that need a network: XOR, and saliency.

use gsmax_analysis::saliency_map;
use gsmax_autograd::{Parameters, Sgd, Tape, Tensor};
use gsmax_core::ops::cross_entropy::{Loss, Readout};
use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device, Groups, Result, Temperature};
use gsmax_nn::{Body, Hidden, Layer, Network, Plan};

use super::networks::{IMAGE, PIXELS, network, noise};

struct Learner {
    device: Device,
    network: Network,
    parameters: Parameters,
}

impl Learner {
    fn new(device: Device, body: Body, hidden: Hidden, seed: u64) -> Result<Self> {
        let network = network(body, hidden, 2);
        let values = network.initial_values(Rng::new(seed));
        let parameters = Parameters::new(&device, network.layout(), &values, DType::F32)?;
        Ok(Self { device, network, parameters })
    }

    fn images(&self, values: &[f32]) -> Result<Tensor> {
        Tensor::new(self.device.upload(values)?, &[&[values.len() / PIXELS], &IMAGE[..]].concat())
    }

    fn train(&mut self, images: &[f32], labels: &[u32], steps: u32) -> Result<()> {
        let (images, Self { device, network, parameters }) = (self.images(images)?, self);
        let (groups, rate) = (&Groups::uniform(2, 1)?, device.upload(&[0.05f32])?);
        let (mut losses, labels) =
            (device.allocate(DType::F32, labels.len())?, device.upload(labels)?);
        for step in 0..steps {
            let step = device.upload(&[step])?;
            let mut tape = Tape::training(device, parameters, Rng::new(0), step.view());
            let logits = network.forward(&mut tape, images.clone())?.logits;
            let mut gradient = device.allocate(DType::F32, logits.view().len())?;
            let (labels, losses, dlogits) = (labels.view(), losses.view_mut(), gradient.view_mut());
            device.run(Loss {
                groups,
                readout: Readout::Max,
                logits: logits.view(),
                labels,
                losses,
                dlogits,
            })?;
            tape.backward(logits, gradient)?;
            let sgd = Sgd { momentum: 0.9, nesterov: true, weight_decay: 5e-3 };
            parameters.update(device, sgd, rate.view(), step.view())?;
        }
        Ok(())
    }

    /// One image's logits, and the gradient of the second.
    fn explain(&mut self, image: &[f32]) -> Result<(Vec<f32>, Vec<f32>)> {
        let (image, Self { device, network, parameters }) = (self.images(image)?.tracked(), self);
        let mut tape = Tape::frozen(device, parameters);
        let logits = network.forward(&mut tape, image.clone())?.logits;
        let values = device.download(logits.view())?;
        tape.backward(logits, device.upload(&[0f32, 1.0])?)?;
        Ok((values, device.download(image.take_gradient().unwrap().view())?))
    }
}

fn one_hidden_layer() -> Body {
    let layers = vec![Layer { width: 16, window: None, group: 1 }];
    Body::Stack(Plan { layers, normalise: false, input_dropout: 0.0 })
}

#[test]
fn two_layers_learn_xor() -> Result<()> {
    let corner = |[a, b]: [f32; 2]| [&[a, b][..], &[0.0; PIXELS - 2]].concat();
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(corner);
    let mut learner = Learner::new(gsmax_cpu::device(), one_hidden_layer(), Hidden::Relu, 0)?;
    learner.train(&corners.concat().repeat(8), &[0, 1, 1, 0].repeat(8), 100)?;
    let is_odd = |corner: Vec<f32>| {
        learner.explain(&corner).map(|(logits, _)| logits[1] > logits[0]).unwrap()
    };
    assert_eq!(corners.map(is_odd), [false, true, true, false]);
    Ok(())
}

#[test]
fn saliency_agrees_with_finite_differences_on_every_device() -> Result<()> {
    let (smooth, image) =
        (Hidden::Gsmax { group_size: 4, temperature: Temperature::ONE }, noise(5, PIXELS));
    // A rectifier has kinks, across which a difference is less exact.
    for (hidden, tolerance) in [(smooth, 0.01), (Hidden::Relu, 0.05)] {
        let body = Body::WideResnet { depth: 16, width: 1 };
        let mut learner = Learner::new(gsmax_cpu::device(), body.clone(), hidden, 0)?;
        learner.train(&noise(1, 8 * PIXELS), &[0, 1].repeat(4), 30)?;
        let gradient = learner.explain(&image)?.1;
        let length = gradient.iter().map(|it| it * it).sum::<f32>().sqrt();
        let mut logit = |step: f32| {
            let moved: Vec<_> =
                image.iter().zip(&gradient).map(|(x, slope)| x + step * slope / length).collect();
            learner.explain(&moved).unwrap().0[1]
        };
        approx::assert_relative_eq!(
            (logit(0.01) - logit(-0.01)) / 0.02,
            length,
            max_relative = tolerance
        );

        if !gsmax_emulator::has_cuda() {
            continue;
        }
        let mut twin = Learner::new(gsmax_emulator::cuda_device(), body, hidden, 0)?;
        twin.parameters
            .set_values(&twin.device, &learner.device.download(learner.parameters.values())?)?;
        twin.parameters.set_statistics(
            &twin.device,
            &learner.device.download(learner.parameters.statistics())?,
        )?;
        approx::assert_abs_diff_eq!(
            twin.explain(&image)?.1[..],
            gradient[..],
            epsilon = 1e-3 * length
        );
    }
    Ok(())
}

#[test]
fn saliency_finds_a_planted_patch_and_loses_it_with_random_weights() -> Result<()> {
    let in_patch = |pixel: usize| (1..4).contains(&(pixel / 8)) && (4..7).contains(&(pixel % 8));
    let mut images = noise(1, 512 * PIXELS);
    for (at, value) in images.iter_mut().enumerate() {
        *value += f32::from(at / PIXELS % 2 == 1 && in_patch(at % PIXELS / 3));
    }
    // The patch's mean saliency over that of the rest.
    let contrast = |learner: &mut Learner| -> Result<f32> {
        let map = saliency_map(&learner.explain(&images[PIXELS..2 * PIXELS])?.1, IMAGE)?;
        let inside: f32 = (0..64).filter(|&pixel| in_patch(pixel)).map(|pixel| map[pixel]).sum();
        Ok(inside / 9.0 / ((map.iter().sum::<f32>() - inside) / 55.0))
    };
    let mut learner = Learner::new(gsmax_cpu::device(), one_hidden_layer(), Hidden::Relu, 0)?;
    learner.train(&images, &[0, 1].repeat(256), 100)?;
    let trained = contrast(&mut learner)?;
    learner.parameters.set_values(&learner.device, &learner.network.initial_values(Rng::new(1)))?;
    let random = contrast(&mut learner)?;
    assert!(trained > 2.0 && random < 1.3, "{trained} {random}");
    Ok(())
}
