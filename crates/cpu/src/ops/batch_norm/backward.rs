//! The gradients of batch normalisation. With `g` the gradient before the activation and `n` the
//! standardised input, `dx = gain (g - mean(g) - n mean(g n))`.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::batch_norm::{Activation, Backward};
use rayon::prelude::*;

use super::Normaliser;
use crate::backend::Cpu;
use crate::columns::{Column, block_len, strips, totals};
use crate::ops::family::{GsmaxGradient, Summing};
use crate::parallel;
use crate::simd::{Vector, inlined, vectorized};

/// A block of what the two passes read.
#[derive(Clone, Copy)]
struct Inputs<'a> {
    normaliser: &'a Normaliser<'a>,
    x: &'a [f32],
    dy: &'a [f32],
    /// Whether `dy` has yet to pass a ReLU. Its sign is recomputed, which saves reading `y`.
    is_rectified: bool,
}

impl Inputs<'_> {
    /// `x - mean` and `g`.
    #[inline(always)]
    fn load<V: Vector>(self, column: Column<V>, [mean, gain, shift]: [V; 3], row: usize) -> [V; 2] {
        let (centred, dy) =
            (column.load_in_turn(self.x, row) - mean, column.load_in_turn(self.dy, row));
        let is_active = V::zero().lt(centred.mul_add(gain, shift));
        [centred, if self.is_rectified { dy.only(is_active) } else { dy }]
    }

    /// Writes two rows: the sums of `g (x - mean)` and of `g`.
    fn sum<V: Vector>(self, sums: &mut [f32]) {
        let channels = self.normaliser.means.len();
        sums.fill(0.0);
        vectorized!(V, {
            strips::<V>(
                self.x.len(),
                channels,
                inlined!(|column: Column<V>, rows| {
                    let normaliser = self.normaliser.load(column);
                    let (mut products, mut gradients) =
                        (column.load(sums, 0), column.load(sums, channels));
                    for row in rows {
                        let [centred, gradient] = self.load(column, normaliser, row);
                        products = centred.mul_add(gradient, products);
                        gradients = gradients + gradient;
                    }
                    column.store(sums, 0, products);
                    column.store(sums, channels, gradients);
                }),
            );
        });
    }

    /// `dx = gain (g - slope (x - mean) - offset) + skip`, given a row of slopes and one of offsets.
    fn apply<V: Vector>(self, fit: &[f32], skip: Option<&[f32]>, dx: &mut [f32]) {
        let channels = self.normaliser.means.len();
        vectorized!(V, {
            strips::<V>(
                self.x.len(),
                channels,
                inlined!(|column: Column<V>, rows| {
                    let normaliser @ [_, gain, _] = self.normaliser.load(column);
                    let (slope, offset) = (column.load(fit, 0), column.load(fit, channels));
                    for row in rows {
                        let [centred, gradient] = self.load(column, normaliser, row);
                        let mut result = gain * (gradient - centred.mul_add(slope, offset));
                        if let Some(skip) = skip {
                            result = result + column.load_in_turn(skip, row);
                        }
                        column.store_in_turn(dx, row, result);
                    }
                }),
            );
        });
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { channels, x, saved, affine, activation, y, dy, skip, dx, daffine } =
            op.into_inner();
        let (means, inverse_deviations) = saved.host::<f32>()?.split_at(channels);
        let normaliser = &Normaliser::new(means, inverse_deviations, affine)?;

        let mut passed;
        let dy = match activation {
            Activation::Identity | Activation::Relu(_) => dy,
            Activation::Gsmax(groups, temperature) => {
                passed = self.memory.scratch(x.len())?;
                let (y, dy) = (self.input(y)?, self.input(dy)?);
                self.grouped(
                    groups,
                    Summing::new(GsmaxGradient, temperature),
                    [&y, &dy],
                    &mut passed,
                )?;
                (&*passed).into()
            }
        };
        let (block, is_rectified) =
            (block_len(channels), matches!(activation, Activation::Relu(None)));
        let with_block = |index: usize, pass: &mut dyn FnMut(Inputs)| {
            let (x, dy) = (&self.block(x, block, index)?, &self.block(dy, block, index)?);
            let Activation::Relu(Some(mask)) = activation else {
                pass(Inputs { normaliser, x, dy, is_rectified });
                return Ok(());
            };
            // Only `y` tells what was dropped. A block at a time needs no copy of the whole gradient.
            let (y, mut passed) = (self.block(y, block, index)?, self.memory.scratch(x.len())?);
            let (kept, gain) = (passed.iter_mut().zip(&*y).zip(&**dy), mask.gain());
            vectorized!(V, {
                for ((passed, &y), &dy) in kept {
                    *passed = if y > 0.0 { dy * gain } else { 0.0 };
                }
            });
            pass(Inputs { normaliser, x, dy: &passed, is_rectified });
            Ok(())
        };

        let mut sums = self.memory.scratch(x.len().div_ceil(block) * 2 * channels)?;
        let tasks = sums.par_chunks_mut(2 * channels).enumerate().with_min_len(4);
        parallel::try_for_each(tasks, &|(index, sums)| {
            with_block(index, &mut |inputs| inputs.sum::<V>(sums))
        })?;
        let mut sums = totals::<V>(&sums, 2 * channels);
        let standardise = |sums: &mut [f64]| {
            sums.iter_mut().zip(inverse_deviations).for_each(|(sum, &by)| *sum *= f64::from(by));
        };
        standardise(&mut sums);
        if let Some(daffine) = daffine {
            daffine.host::<f32>()?.iter_mut().zip(&sums).for_each(|(to, &sum)| *to = sum as f32);
        }
        standardise(&mut sums);
        let count = (x.len() / channels) as f64;
        let fit: Vec<f32> = sums.iter().map(|sum| (sum / count) as f32).collect();

        self.fill_blocks(dx, block, &|index, dx| {
            let skip = skip.map(|skip| self.block(skip, block, index)).transpose()?;
            with_block(index, &mut |inputs| inputs.apply::<V>(&fit, skip.as_deref(), dx))
        })
    }
}
