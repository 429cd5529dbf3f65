//! Draws a batch of images, one task per image.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::crop_flip::{Batch, Border, Draw};
use gsmax_core::{DType, Element, Result, f16};
use rayon::prelude::*;

use super::step_number;
use crate::backend::Cpu;
use crate::parallel::{self, TASK};
use crate::simd::{Vector, vectorized};

/// The values that one move takes, which are all of a usual pixel.
const MOVED: usize = 4;

/// Which item a row holds, and how it is moved.
#[derive(Default)]
struct Crop {
    item: usize,
    down: isize,
    right: isize,
    is_flipped: bool,
    reflects: bool,
}

impl Crop {
    /// The coordinate that `at + shift` reads along a side of `len` pixels, unless it is black.
    fn source(&self, at: usize, shift: isize, len: usize) -> Option<usize> {
        match at.checked_add_signed(shift) {
            Some(inside) if inside < len => Some(inside),
            Some(beyond) => self.reflects.then(|| 2 * (len - 1) - beyond),
            None => self.reflects.then(|| shift.unsigned_abs() - at),
        }
    }
}

fn crops(draw: Draw, rows: u32, items: u32) -> Result<Vec<Crop>> {
    Ok(match draw {
        Draw::InOrder { first, mirrored } => (first..first + rows as usize)
            .map(|item| Crop {
                item: item.min(items as usize - 1),
                is_flipped: mirrored,
                ..Crop::default()
            })
            .collect(),
        Draw::Augmented { rng, step, shift, border, flip } => {
            let (step, steps) = (step_number(step)?, items / rows);
            let order = rng.fork(2 * u64::from(step / steps));
            let draws = rng.fork(2 * u64::from(step) + 1);
            let offset = |index| draws.below(index, 2 * shift as u32 + 1) as isize - shift as isize;
            let crop = |row| Crop {
                item: order.shuffled(step % steps * rows + row, items) as usize,
                down: offset(3 * row),
                right: offset(3 * row + 1),
                is_flipped: flip && draws.below(3 * row + 2, 2) == 1,
                reflects: border == Border::Reflect,
            };
            (0..rows).map(crop).collect()
        }
    })
}

impl<V: Vector> Run<Batch<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Batch>) -> Result<()> {
        let op = op.into_inner();
        match op.images.dtype() {
            DType::F16 => self.draw::<f16>(op),
            _ => self.draw::<u8>(op),
        }
    }
}

impl<V: Vector> Cpu<V> {
    fn draw<Pixel: Element + Into<f32>>(&self, op: Batch) -> Result<()> {
        let [height, width, channels] = op.image;
        let (line_len, image_len) = (width * channels, height * width * channels);
        let (images, labels) = (op.images.host::<Pixel>()?, op.labels.host::<u32>()?);
        let (batch_labels, batch_items) = (op.batch_labels.host()?, op.batch_items.host()?);

        let crops = crops(op.draw, batch_items.len() as u32, labels.len() as u32)?;
        for ((crop, label), item) in crops.iter().zip(batch_labels).zip(batch_items) {
            (*label, *item) = (labels[crop.item], crop.item as u32);
        }

        let (means, scales) = op.standardise.host::<f32>()?.split_at(channels);
        let black: Vec<f32> =
            means.iter().zip(scales).map(|(mean, scale)| (0.0 - mean) * scale).collect();
        let (means, scales) = (&means.repeat(width), &scales.repeat(width));
        let mut x = self.output(op.x)?;
        let rows = x.par_chunks_mut(image_len).zip(&crops);
        parallel::for_each(rows.with_min_len(TASK.div_ceil(image_len)), &|(x, crop)| {
            let image = &images[crop.item * image_len..][..image_len];
            // A standardised line and then a black pixel, with room for a move to overshoot.
            let line = &mut [&vec![0.0; line_len][..], &black, &[0.0; MOVED]].concat();
            let sources: &Vec<usize> = &(0..width)
                .map(|j| if crop.is_flipped { width - 1 - j } else { j })
                .map(|j| crop.source(j, crop.right, width).unwrap_or(width) * channels)
                .collect();
            let black = &black;
            vectorized!(V, {
                for (i, x) in x.chunks_exact_mut(line_len).enumerate() {
                    let Some(i) = crop.source(i, crop.down, height) else {
                        x.chunks_exact_mut(channels).for_each(|pixel| pixel.copy_from_slice(black));
                        continue;
                    };
                    let pixels = image[i * line_len..][..line_len].iter().zip(means).zip(scales);
                    for (value, ((&pixel, mean), scale)) in line.iter_mut().zip(pixels) {
                        *value = (pixel.into() - mean) * scale;
                    }
                    gather(line, sources, channels, x);
                }
            });
        });
        Ok(())
    }
}

/// Fills `x` with the pixels of `line` that start at `sources`.
#[inline(always)]
fn gather(line: &[f32], sources: &[usize], channels: usize, x: &mut [f32]) {
    // A move of a fixed size is one instruction, and the next pixel overwrites what it overshoots.
    let quick =
        if channels <= MOVED { (x.len() + channels).saturating_sub(MOVED) / channels } else { 0 };
    for (at, &source) in sources[..quick].iter().enumerate() {
        x[at * channels..][..MOVED].copy_from_slice(&line[source..source + MOVED]);
    }
    for (at, &source) in sources.iter().enumerate().skip(quick) {
        x[at * channels..][..channels].copy_from_slice(&line[source..source + channels]);
    }
}
