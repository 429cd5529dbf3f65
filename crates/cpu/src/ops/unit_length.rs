//! Scales each row to a length of 1.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::unit_length::{Backward, Forward, LEAST_LENGTH};

use crate::backend::Cpu;
use crate::parallel::TASK;
use crate::simd::math::dot;
use crate::simd::{Vector, vectorized};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { width, x, y } = op.into_inner();
        let len = TASK.next_multiple_of(width);
        self.fill_blocks(y, len, &|index, y| {
            let x = &*self.block(x, len, index)?;
            vectorized!(V, {
                for (x, y) in x.chunks_exact(width).zip(y.chunks_exact_mut(width)) {
                    let inverse = inverse_length::<V>(x);
                    y.iter_mut().zip(x).for_each(|(y, x)| *y = x * inverse);
                }
            });
            Ok(())
        })
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { width, x, dy, dx } = op.into_inner();
        let len = TASK.next_multiple_of(width);
        self.fill_blocks(dx, len, &|index, dx| {
            let (x, dy) = (&*self.block(x, len, index)?, &*self.block(dy, len, index)?);
            vectorized!(V, {
                let inputs = x.chunks_exact(width).zip(dy.chunks_exact(width));
                for ((x, dy), dx) in inputs.zip(dx.chunks_exact_mut(width)) {
                    let inverse = inverse_length::<V>(x);
                    let along = dot::<V>(x, dy) * inverse;
                    for ((dx, x), dy) in dx.iter_mut().zip(x).zip(dy) {
                        *dx = (dy - x * inverse * along) * inverse;
                    }
                }
            });
            Ok(())
        })
    }
}

#[inline(always)]
fn inverse_length<V: Vector>(row: &[f32]) -> f32 {
    dot::<V>(row, row).sqrt().max(LEAST_LENGTH).recip()
}
