//! A row of either operand, as the product takes it.

use gsmax_core::ops::linear::{Layer, ROUNDED_LENGTH};

use crate::simd::math::sum_of;
use crate::simd::{Vector, inlined, vectorized};

/// A word is an `f32`, or two 16-bit integers in the place of one.
#[derive(Clone, Copy)]
pub(super) struct Words {
    /// In a row, which zeros fill up to whole vectors.
    pub count: usize,
    pub are_integers: bool,
}

impl Words {
    pub fn of<V: Vector>(layer: Layer) -> Self {
        let are_integers = layer.rounded && V::HAS_INTEGER_PAIRS;
        let count = layer.inputs.div_ceil(if are_integers { 2 } else { 1 });
        Self { count: count.next_multiple_of(V::LANES), are_integers }
    }

    /// Writes a vector of the row's words at every `stride` of `target`, and returns what they are
    /// to be multiplied by.
    pub fn write<V: Vector>(self, row: &[f32], target: &mut [f32], stride: usize) -> f32 {
        vectorized!(V, {
            let vector =
                inlined!(|at: usize| V::load(row.get(at * V::LANES..).unwrap_or_default()));
            let targets = target.chunks_mut(stride).take(self.count / V::LANES).enumerate();
            if !(V::HAS_INTEGER_PAIRS && self.are_integers) {
                for (at, target) in targets {
                    vector(at).store(target);
                }
                return 1.0;
            }
            let step = sum_of(row, |x| x * x).sqrt() / ROUNDED_LENGTH;
            let scale = V::splat(if step > 0.0 { step.recip() } else { 0.0 });
            for (at, target) in targets {
                (vector(2 * at) * scale).integer_pairs(vector(2 * at + 1) * scale).store(target);
            }
            step
        })
    }
}
