//! Inverted dropout.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::dropout::{Forward, Mask};
use gsmax_core::rng::Rng;

use super::step_number;
use crate::backend::Cpu;
use crate::parallel::TASK;
use crate::simd::{Vector, vectorized};

/// The mask of the current step.
#[derive(Clone, Copy)]
pub(super) struct Dropout {
    rng: Rng,
    threshold: u32,
    gain: f32,
}

impl Dropout {
    pub(super) fn new(mask: Mask) -> Result<Self> {
        let rng = mask.rng.fork(step_number(mask.step)?.into());
        Ok(Self { rng, threshold: mask.threshold(), gain: mask.gain() })
    }

    /// Masks `values`, which start at index `start` of their tensor.
    pub(super) fn apply<V: Vector>(self, start: usize, values: &mut [f32]) {
        vectorized!(V, {
            for (offset, value) in values.iter_mut().enumerate() {
                let index = start as u32 + offset as u32;
                let bits = self.rng.bits(index / 2);
                let draw = if index.is_multiple_of(2) { bits & 0xffff } else { bits >> 16 };
                *value = if draw >= self.threshold { *value * self.gain } else { 0.0 };
            }
        });
    }
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { mask, x, y } = op.into_inner();
        let dropout = Dropout::new(mask)?;
        self.fill_blocks(y, TASK, &|index, y| {
            y.copy_from_slice(&self.block(x, TASK, index)?);
            dropout.apply::<V>(index * TASK, y);
            Ok(())
        })
    }
}
