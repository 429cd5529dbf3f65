//! Defines a network with GSMax, trains it on coarse labels, saves it and loads it again.
//!
//! Run it with `cargo run --release --example own_network`, and add `-- cuda` for a GPU.

use std::error::Error;
use std::path::Path;

use gsmax::autograd::{BatchNorm, Conv, Tape, Tensor};
use gsmax::core::Result as Outcome;
use gsmax::data::Dataset;
use gsmax::nn::{Builder, Hidden, Module};
use gsmax::train::{Override, Recipe, fit_design, load, save};
use gsmax::{Device, Temperature};

const WIDTHS: [usize; 3] = [16, 32, 64];

/// Three strided convolutions, each with a batch norm and GSMax over pairs of channels.
struct Pyramid(Vec<(Conv, BatchNorm)>);

impl Module for Pyramid {
    fn width(&self) -> usize {
        WIDTHS[2]
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, mut x: Tensor) -> Outcome<Tensor> {
        for (conv, norm) in &self.0 {
            x = tape.conv(&x, *conv)?;
            x = tape.batch_norm(&x, norm)?;
        }
        Ok(x)
    }
}

fn pyramid(builder: &mut Builder, [_, _, mut channels]: [usize; 3]) -> Outcome<Box<dyn Module>> {
    builder.activate_with(Hidden::Gsmax { group_size: 2, temperature: Temperature::new(1.0)? });
    let mut layers = Vec::new();
    for (at, width) in WIDTHS.into_iter().enumerate() {
        let conv = builder.conv(&format!("conv{at}"), [channels, width], 3, 2);
        layers.push((conv, builder.norm(&format!("norm{at}"), width, 0.0)?));
        channels = width;
    }
    Ok(Box::new(Pyramid(layers)))
}

/// The share of the test pictures whose coarse class the loaded network gets right.
pub fn train(device: &Device, epochs: u32, file: &Path) -> Result<f64, Box<dyn Error>> {
    let (recipe, data) =
        (Recipe::load("demo", &[Override::new("epochs", epochs)])?, Dataset::sample());
    let test = data.test.coarse.clone();
    let fitted = fit_design(&pyramid, &recipe, device, data, &())?;
    save(&fitted.classifier, file)?;

    let predicted = load(&pyramid, device, file)?.evaluate(test.images())?.predicted;
    let right = predicted.iter().zip(test.labels().ids()).filter(|(one, other)| one == other);
    Ok(right.count() as f64 / predicted.len() as f64)
}

fn main() -> Result<(), Box<dyn Error>> {
    let on_gpu = std::env::args().any(|argument| argument == "cuda");
    let device = if on_gpu { gsmax::cuda::device(0)? } else { gsmax::cpu::device() };
    let accuracy = train(&device, 10, Path::new("pyramid.safetensors"))?;
    println!("{:.1}% of the test pictures get their coarse class", 100.0 * accuracy);
    Ok(())
}
