//! A linear layer for inference. Its weights are packed once, and what follows the product is fused.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Result, View, ViewMut};

/// A row of [16 bits](Rounding::Bits16) is scaled to this length. No sum of products can exceed the
/// product of the two lengths, so none overflows 32 bits.
pub const ROUNDED_LENGTH: f32 = 32_700.0;

/// So many inputs are mixed before they are rounded to [8 bits](Rounding::Bits8). Blocks of 32 leave
/// DINOv2's features half as much error again.
pub const MIXED_INPUTS: usize = 128;

/// The integers to which a device may round both operands, after scaling each row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// It may not.
    None,
    /// These keep more bits than `bf16` has.
    Bits16,
    /// A few channels of a transformer are far larger than the rest, and would use up all 8 bits. So
    /// both operands are first turned by a Hadamard matrix, which spreads those over all channels and
    /// leaves the product as it is (Ashkboos and others, 2024).
    Bits8,
}

/// The size and the arithmetic of a layer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layer {
    pub inputs: usize,
    pub outputs: usize,
    /// Of the tensors that it takes and gives. The weights, and the product, may be rounded to it.
    pub dtype: DType,
    /// A device that has no faster product of such integers keeps more bits.
    pub rounding: Rounding,
}

impl Layer {
    /// The `u32`s that the packed weights take. Their layout is each device's own.
    pub fn packed_len(self) -> usize {
        let panels = self.outputs.next_multiple_of(32) * (self.inputs.next_multiple_of(32) + 2);
        panels + self.inputs.next_multiple_of(MIXED_INPUTS)
    }

    fn check(self, checker: &Checker, packed: View) -> Result<()> {
        let Self { inputs, outputs, dtype, .. } = self;
        volume(&[inputs, outputs])?;
        require!(inputs > 0 && outputs > 0, "a layer of {inputs} to {outputs} has no weights");
        require!(dtype.is_float(), "the layer is {dtype}, but it must be f32, f16 or bf16");
        checker.exact("packed", packed, DType::U32, self.packed_len())
    }
}

/// Lays weights out for [`Forward`].
pub struct Pack<'a> {
    pub layer: Layer,
    /// A row of `f32`s for each output.
    pub w: View<'a>,
    pub packed: ViewMut<'a>,
}

impl Op for Pack<'_> {
    const NAME: &'static str = "linear_pack";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let Layer { inputs, outputs, .. } = self.layer;
        self.layer.check(checker, self.packed.view())?;
        checker.exact("w", self.w, DType::F32, outputs * inputs).map(|()| outputs)
    }
}

/// What is done to the sum of the product and the bias.
#[derive(Debug, Clone, Copy)]
pub enum Epilogue<'a> {
    Nothing,
    /// `x Φ(x)`, where `Φ` is the normal distribution, within 1e-6.
    Gelu,
    /// Adds these rows, which repeat if they are fewer than the output's.
    Add(View<'a>),
}

/// `y[row][o] = epilogue(Σ x[row][i] w[o][i] + bias[o])`.
pub struct Forward<'a> {
    pub layer: Layer,
    /// From [`Pack`], for the same layer on the same device.
    pub packed: View<'a>,
    /// `f32`.
    pub bias: View<'a>,
    pub epilogue: Epilogue<'a>,
    pub x: View<'a>,
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "linear_forward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let Layer { inputs, outputs, dtype, .. } = self.layer;
        self.layer.check(checker, self.packed)?;
        checker.exact("bias", self.bias, DType::F32, outputs)?;
        let rows = checker.rows("x", self.x, dtype, inputs)?;
        volume(&[rows, inputs.max(outputs)])?;
        checker.exact("y", self.y.view(), dtype, rows * outputs)?;
        if let Epilogue::Add(addend) = self.epilogue {
            let own = checker.rows("the addend", addend, dtype, outputs)?;
            require!(rows.is_multiple_of(own), "an addend of {own} rows does not fill {rows}");
        }
        Ok(rows)
    }
}
