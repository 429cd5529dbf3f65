//! A row of either operand, as the product takes it.

use gsmax_core::ops::linear::{Layer, MIXED_INPUTS, ROUNDED_LENGTH, Rounding};

use super::hadamard::turn;
use crate::simd::math::sum_of;
use crate::simd::{Vector, inlined, vectorized};

/// A word is an `f32`, or two or four integers in the place of one.
#[derive(Clone, Copy)]
pub(super) struct Words {
    /// In a row, which zeros fill up to whole vectors.
    pub count: usize,
    /// What this processor makes of the layer's.
    pub rounding: Rounding,
}

/// Writes the rows of one operand.
pub(super) struct Writer<'a> {
    pub words: Words,
    /// For bytes, what each input is multiplied by before it is turned, and room for the result.
    pub factors: &'a [f32],
    pub turned: &'a mut [f32],
    /// Whether the rows are the layer's input, and not its weights.
    pub is_first: bool,
}

impl Words {
    pub fn of<V: Vector>(Layer { inputs, rounding, .. }: Layer) -> Self {
        let (count, rounding) = match rounding {
            Rounding::Bits8 if V::multiplies_bytes() => {
                (inputs.next_multiple_of(MIXED_INPUTS) / 4, rounding)
            }
            Rounding::Bits8 | Rounding::Bits16 if V::HAS_INTEGER_PAIRS => {
                (inputs.div_ceil(2), Rounding::Bits16)
            }
            _ => (inputs, Rounding::None),
        };
        Self { count: count.next_multiple_of(V::LANES), rounding }
    }

    /// How many values of a row are turned.
    pub fn turned(self) -> usize {
        if self.rounding == Rounding::Bits8 { 4 * self.count } else { 0 }
    }
}

impl Writer<'_> {
    /// Writes a vector of the row's words at every `stride` of `target`, and returns what they are
    /// to be multiplied by.
    pub fn write<V: Vector>(&mut self, row: &[f32], target: &mut [f32], stride: usize) -> f32 {
        vectorized!(V, {
            let vector =
                inlined!(|at: usize| V::load(row.get(at * V::LANES..).unwrap_or_default()));
            let inverse =
                inlined!(|step: f32| V::splat(if step.is_normal() { step.recip() } else { 0.0 }));
            let targets = target.chunks_mut(stride).take(self.words.count / V::LANES);
            match self.words.rounding {
                Rounding::Bits8 if V::multiplies_bytes() => {
                    let step = turn::<V>(row, self.factors, self.turned) / f32::from(i8::MAX);
                    let scale = inverse(step);
                    for (values, target) in self.turned.chunks_exact(4 * V::LANES).zip(targets) {
                        let scaled =
                            inlined!(|at: usize| V::load(&values[at * V::LANES..]) * scale);
                        let bytes = V::bytes([scaled(0), scaled(1), scaled(2), scaled(3)]);
                        if self.is_first { bytes.first_factor() } else { bytes }.store(target);
                    }
                    step
                }
                Rounding::Bits16 if V::HAS_INTEGER_PAIRS => {
                    let step = sum_of(row, |x| x * x).sqrt() / ROUNDED_LENGTH;
                    let scale = inverse(step);
                    for (at, target) in targets.enumerate() {
                        (vector(2 * at) * scale)
                            .integer_pairs(vector(2 * at + 1) * scale)
                            .store(target);
                    }
                    step
                }
                _ => {
                    for (at, target) in targets.enumerate() {
                        vector(at).store(target);
                    }
                    1.0
                }
            }
        })
    }
}
