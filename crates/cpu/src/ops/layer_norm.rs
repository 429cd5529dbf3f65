//! Normalises each row by its own mean and variance.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::layer_norm::{Backward, Forward};

use crate::backend::Cpu;
use crate::columns::merge_totals;
use crate::parallel::TASK;
use crate::simd::math::{dot, sum_of};
use crate::simd::{Vector, vectorized};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { epsilon, affine, x, y } = op.into_inner();
        let (scales, shifts) = affine.host::<f32>()?.split_at(affine.len() / 2);
        let (width, len) = (scales.len(), TASK.next_multiple_of(scales.len()));
        self.fill_blocks(y, len, &|index, y| {
            let x = &*self.block(x, len, index)?;
            vectorized!(V, {
                for (x, y) in x.chunks_exact(width).zip(y.chunks_exact_mut(width)) {
                    let (mean, inverse) = statistics(x, epsilon);
                    for ((y, x), (scale, shift)) in
                        y.iter_mut().zip(x).zip(scales.iter().zip(shifts))
                    {
                        *y = (x - mean) * inverse * scale + shift;
                    }
                }
            });
            Ok(())
        })
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { epsilon, affine, x, dy, dx, daffine } = op.into_inner();
        let scales = &affine.host::<f32>()?[..affine.len() / 2];
        let (width, len) = (scales.len(), (TASK / 2).next_multiple_of(scales.len()));
        let sums = self.map_blocks(dx, len, &|index, dx| {
            let (x, dy) = (&*self.block(x, len, index)?, &*self.block(dy, len, index)?);
            let (mut sums, mut normalised) = (vec![0.0; 2 * width], vec![0.0; width]);
            let (dscales, dshifts) = sums.split_at_mut(width);
            vectorized!(V, {
                let inputs = x.chunks_exact(width).zip(dy.chunks_exact(width));
                for ((x, dy), dx) in inputs.zip(dx.chunks_exact_mut(width)) {
                    let (mean, inverse) = statistics(x, epsilon);
                    normalised.iter_mut().zip(x).for_each(|(to, x)| *to = (x - mean) * inverse);
                    for ((dscale, dy), normalised) in dscales.iter_mut().zip(dy).zip(&normalised) {
                        *dscale += dy * normalised;
                    }
                    dshifts.iter_mut().zip(dy).for_each(|(dshift, dy)| *dshift += dy);
                    for ((dx, dy), scale) in dx.iter_mut().zip(dy).zip(scales) {
                        *dx = dy * scale;
                    }
                    let level = sum_of(dx, |dx| dx) / width as f32;
                    let along = dot::<V>(dx, &normalised) / width as f32;
                    for (dx, normalised) in dx.iter_mut().zip(&normalised) {
                        *dx = (*dx - level - along * normalised) * inverse;
                    }
                }
            });
            Ok(sums)
        })?;
        merge_totals::<f32>(&sums, daffine.host()?);
        Ok(())
    }
}

/// A row's mean, and the reciprocal of its deviation.
#[inline(always)]
fn statistics(row: &[f32], epsilon: f32) -> (f32, f32) {
    let mean = sum_of(row, |x| x) / row.len() as f32;
    let variance = sum_of(row, |x| (x - mean) * (x - mean)) / row.len() as f32;
    (mean, (variance + epsilon).sqrt().recip())
}
