//! Affine maps of images, an image to a task.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::warp::{ENTRY, Forward};

use super::step_number;
use crate::backend::Cpu;
use crate::simd::Vector;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { image, table, rng, step, first, x, y } = op.into_inner();
        let (table, len) = (table.host::<f32>()?.as_chunks().0, image.iter().product());
        let rng = rng.fork(step_number(step)?.into());
        self.fill_blocks(y, len, &|row, y| {
            let entry = rng.below(first.wrapping_add(row as u32), table.len() as u32);
            warp(image, table[entry as usize], &self.block(x, len, row)?, y);
            Ok(())
        })
    }
}

fn warp([height, width, channels]: [usize; 3], entry: [f32; ENTRY], x: &[f32], y: &mut [f32]) {
    let [a, b, c, d, e, f, gain, grey, offset] = entry;
    for (i, line) in y.chunks_exact_mut(width * channels).enumerate() {
        for (j, pixel) in line.chunks_exact_mut(channels).enumerate() {
            let (i, j) = (i as f32, j as f32);
            let ([top, bottom], down) = between(a * i + b * j + c, height);
            let ([left, right], across) = between(d * i + e * j + f, width);
            let mut sum = 0.0;
            for (channel, value) in pixel.iter_mut().enumerate() {
                let at = |row: usize, column: usize| x[(row * width + column) * channels + channel];
                let along = |row| at(row, left) + across * (at(row, right) - at(row, left));
                *value = along(top) + down * (along(bottom) - along(top));
                sum += *value;
            }
            let shift = grey * sum / channels as f32 + offset;
            pixel.iter_mut().for_each(|value| *value = gain * *value + shift);
        }
    }
}

/// The pixels on either side of a place, and how far it lies from the first.
#[inline]
fn between(place: f32, len: usize) -> ([usize; 2], f32) {
    let place = place.clamp(0.0, (len - 1) as f32);
    let before = (place as u32 as usize).min(len - 1);
    ([before, (before + 1).min(len - 1)], place - before as f32)
}
