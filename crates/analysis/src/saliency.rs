//! What in the input drives a neuron. The gradients come from the caller's network, and should be
//! those of a logit, since GSMax saturates.

use gsmax_core::rng::Rng;
use gsmax_core::{Error, Result};

use crate::matrix::squared_length;
use crate::require;

const ASCENT_STEPS: usize = 16;
const ASCENT_RATE: f32 = 0.3;

/// How much each pixel matters, from 0 to 1, given the `gradient` at an image of this height, width
/// and channels: the length of its gradient, averaged with its neighbours'.
pub fn saliency_map(gradient: &[f32], shape: [usize; 3]) -> Result<Vec<f32>> {
    let ([height, width, channels], count) = (shape, gradient.len());
    require!(
        count > 0 && count == height * width * channels,
        "{count} values do not have the shape {shape:?}"
    );
    let lengths: Vec<_> =
        gradient.chunks(channels).map(|pixel| squared_length(pixel).sqrt()).collect();
    let map = (0..1 + height / 16).fold(lengths, |map, _| blurred(&map, [height, width, 1]));
    let top = map.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    Ok(map.into_iter().map(|value| value / top).collect())
}

/// For each of `count` neurons, a smooth image of this shape that excites it strongly, with a mean
/// square of at most 1. `gradients` takes an image for each neuron and gives that neuron's gradient.
pub fn most_exciting_inputs<E: From<Error>>(
    shape: [usize; 3],
    count: usize,
    seed: u64,
    mut gradients: impl FnMut(&[f32]) -> Result<Vec<f32>, E>,
) -> Result<Vec<f32>, E> {
    let size: usize = shape.iter().product();
    let rms = |values: &[f32]| (squared_length(values) / size as f32).sqrt();
    // A rectifier has no gradient on a flat image.
    let mut images: Vec<_> =
        (0..(count * size) as u32).map(|at| 0.1 * Rng::new(seed).normal(at) as f32).collect();
    for _ in 0..ASCENT_STEPS {
        let gradients = gradients(&images)?;
        if size == 0 || gradients.len() != images.len() {
            let given = gradients.len();
            return Err(Error::Invalid(format!(
                "{given} gradients for {count} images of {shape:?}"
            ))
            .into());
        }
        for (image, gradient) in images.chunks_mut(size).zip(gradients.chunks(size)) {
            let step = blurred(gradient, shape);
            let rate = ASCENT_RATE / rms(&step).max(1e-20);
            image.iter_mut().zip(step).for_each(|(value, step)| *value += rate * step);
            let excess = rms(image).max(1.0);
            image.iter_mut().for_each(|value| *value /= excess);
        }
    }
    Ok(images)
}

/// With weights of 1, 2 and 1 along each side.
fn blurred(image: &[f32], [height, width, channels]: [usize; 3]) -> Vec<f32> {
    let along = |image: &[f32], stride: usize, extent: usize| {
        let blur = |at: usize| {
            let place = at / stride % extent;
            let before = if place > 0 { at - stride } else { at };
            let after = if place + 1 < extent { at + stride } else { at };
            (image[before] + 2.0 * image[at] + image[after]) / 4.0
        };
        (0..image.len()).map(blur).collect::<Vec<_>>()
    };
    along(&along(image, channels, width), width * channels, height)
}
