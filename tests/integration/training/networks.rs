//! The networks' shapes, and their evaluation.

use gsmax_autograd::{Parameters, Tape, Tensor};
use gsmax_core::DType;
use gsmax_core::rng::Rng;
use gsmax_nn::{Blueprint, Body, Hidden, Network};

pub const IMAGE: [usize; 3] = [8, 8, 3];
pub const PIXELS: usize = 8 * 8 * 3;

pub fn network(body: Body, hidden: Hidden, outputs: usize) -> Network {
    let blueprint = Blueprint {
        image: IMAGE,
        body,
        hidden,
        dropout: 0.3,
        initial_weights: None,
        outputs,
        normalise_logits: true,
    };
    Network::new(&blueprint).unwrap()
}

pub fn noise(seed: u64, len: usize) -> Vec<f32> {
    (0..len as u32).map(|at| Rng::new(seed).normal(at) as f32).collect()
}

#[test]
fn wrn_28_10_has_the_published_number_of_parameters() {
    let network = network(Body::WideResnet { depth: 28, width: 10 }, Hidden::Relu, 100);
    assert_eq!(network.layout().count(), 36_536_884);
}

#[test]
fn in_evaluation_a_row_does_not_depend_on_its_batch() {
    let network = network(Body::WideResnet { depth: 10, width: 1 }, Hidden::Relu, 6);
    let (values, images) = (network.initial_values(Rng::new(0)), noise(1, 5 * PIXELS));
    for device in super::devices() {
        let mut parameters =
            Parameters::new(&device, network.layout(), &values, DType::F32).unwrap();
        let mut logits = |images: &[f32]| {
            let shape = [&[images.len() / PIXELS], &IMAGE[..]].concat();
            let images = Tensor::new(device.upload(images).unwrap(), &shape).unwrap();
            let output = network.forward(&mut Tape::evaluation(&device, &mut parameters), images);
            device.download::<f32>(output.unwrap().logits.view()).unwrap()
        };
        let alone: Vec<_> = images.chunks(PIXELS).flat_map(&mut logits).collect();
        approx::assert_abs_diff_eq!(alone[..], logits(&images)[..], epsilon = 1e-5);
    }
}
