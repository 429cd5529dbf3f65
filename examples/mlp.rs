//! An MLP on vectors, with hidden GSMax, a weight that is used twice, an op of its own and AdamW.
//!
//! Run it with `cargo run --release --example mlp`, and add `-- cuda` for a GPU.

use gsmax::autograd::{AdamW, Group, Parameters, Region, Tape, Tensor};
use gsmax::core::Result;
use gsmax::core::rng::Rng;
use gsmax::nn::{Builder, Hidden, Scheme};
use gsmax::ops::multiply;
use gsmax::{DType, Device, Groups, Temperature};

const POINTS: usize = 64;
const WIDTH: usize = 32;

/// `x²`, whose gradient is `2 x dy`. Both directions run a kernel, so neither leaves the device.
fn square(tape: &mut Tape, x: &Tensor) -> Result<Tensor> {
    let product = |device: &Device, factor, a: &Tensor, b: &Tensor| {
        let mut y = device.allocate(a.dtype(), a.view().len())?;
        device.run(multiply::Forward {
            factor,
            a: a.view(),
            b: Some(b.view()),
            y: y.view_mut(),
        })?;
        Tensor::new(y, a.shape())
    };
    let (y, kept) = (product(tape.device(), 1.0, x, x)?, x.clone());
    Ok(tape.custom([x], y, move |device, dy| Ok([product(device, 2.0, &kept, &dy)?])))
}

/// Learns how far a point is from the origin, and returns each step's loss.
pub fn train(device: &Device, steps: usize) -> Result<Vec<f32>> {
    let mut builder = Builder::new(Scheme::Plain, Hidden::Relu);
    let first = builder.linear("first", 2, WIDTH);
    let shared = builder.linear("shared", WIDTH, WIDTH);
    let last = builder.linear("last", WIDTH, 1);
    let groups = Groups::uniform(WIDTH, 4)?;

    let values = builder.initial_values(Rng::new(0));
    let mut parameters = Parameters::new(device, builder.layout(), &values, DType::F32)?;
    let rates = Vec::from_iter((0..steps).map(|step| 0.05 * (1.0 - step as f32 / steps as f32)));
    let decay_only_weights = |region: &Region| Group {
        rate: 1.0,
        weight_decay: if region.name.ends_with("weight") { 0.01 } else { 0.0 },
    };
    let mut optimiser =
        AdamW::new(device, &parameters, &rates, Default::default(), decay_only_weights)?;

    let coordinate = |at| 4.0 * Rng::new(1).uniform(at) as f32 - 2.0;
    let points = Vec::from_iter((0..2 * POINTS as u32).map(coordinate));
    let distances = Vec::from_iter(points.chunks(2).map(|point| point[0].hypot(point[1])));
    let points = Tensor::new(device.upload(&points)?, &[POINTS, 2])?;
    let distances = Tensor::new(device.upload(&distances)?, &[POINTS, 1])?;

    for _ in 0..steps {
        let mut tape = Tape::training(device, &mut parameters, Rng::new(2), optimiser.counter());
        let mut x = points.clone();
        for layer in [first, shared, shared] {
            x = tape.linear(&x, layer)?;
            x = tape.gsmax(&x, &groups, Temperature::ONE)?;
        }
        x = tape.linear(&x, last)?;
        x = square(&mut tape, &x)?;
        let loss = tape.squared_error(&x, &distances)?;
        tape.minimise(&loss)?;
        optimiser.step(device, &mut parameters, loss.view())?;
    }
    optimiser.losses(device)
}

fn main() -> Result<()> {
    let on_gpu = std::env::args().any(|argument| argument == "cuda");
    let device = if on_gpu { gsmax::cuda::device(0)? } else { gsmax::cpu::device() };
    let losses = train(&device, 300)?;
    println!("The squared error fell from {:.3} to {:.4}", losses[0], losses[299]);
    Ok(())
}
