//! Ops whose every output depends on the inputs at the same index.

use gsmax_core::{Result, View, ViewMut};

use crate::backend::Cpu;
use crate::parallel::TASK;
use crate::simd::{Vector, vectorized};

impl<V: Vector> Cpu<V> {
    /// `y = formula(a, b)`. The compiler vectorises the formula.
    pub(crate) fn zip_map(
        &self,
        [a, b]: [View; 2],
        y: ViewMut,
        formula: impl Fn(f32, f32) -> f32 + Copy + Sync,
    ) -> Result<()> {
        self.fill_blocks(y, TASK, &|index, y| {
            let (a, b) = (self.block(a, TASK, index)?, self.block(b, TASK, index)?);
            vectorized!(V, {
                for ((y, &a), &b) in y.iter_mut().zip(&*a).zip(&*b) {
                    *y = formula(a, b);
                }
            });
            Ok(())
        })
    }
}
