//! Normalises each row by its own mean and variance.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::layer_norm::Forward;

use crate::backend::Cpu;
use crate::parallel::TASK;
use crate::simd::math::sum_of;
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
                    let mean = sum_of(x, |x| x) / width as f32;
                    let variance = sum_of(x, |x| (x - mean) * (x - mean)) / width as f32;
                    let inverse = (variance + epsilon).sqrt().recip();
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
