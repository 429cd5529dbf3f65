//! The product of two matrices, in the three forms that a linear layer needs to train.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Result, View, ViewMut};

/// Which operand lies transposed in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transposed {
    /// `y = a b`, as for the gradient of a layer's input.
    Neither,
    /// `y = aᵀ b`, as for the gradient of its weights. The sums are long, so `y` is always `f32`.
    Left,
    /// `y = a bᵀ`, as for its output.
    Right,
}

/// The extents of a product.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// Of the result.
    pub rows: usize,
    /// In each of its sums.
    pub terms: usize,
    /// Of the result.
    pub columns: usize,
}

/// What is added to a product, in the dtype of the result unless it says otherwise.
#[derive(Debug, Clone, Copy)]
pub struct Shift<'a> {
    /// An `f32` for each column.
    pub bias: View<'a>,
    /// Rows, which repeat if they are fewer than the result's.
    pub addend: Option<View<'a>>,
}

/// `y = a b + shift`. The sums are in `f32`, but a device may round the product before the shift.
#[derive(Debug)]
pub struct Forward<'a> {
    /// The extents.
    pub shape: Shape,
    /// How the operands lie.
    pub transposed: Transposed,
    /// `f32` or `bf16`.
    pub a: View<'a>,
    /// Of the same dtype.
    pub b: View<'a>,
    /// What is added, if anything.
    pub shift: Option<Shift<'a>>,
    /// Of that dtype too, unless [`Transposed::Left`].
    pub y: ViewMut<'a>,
}

impl Transposed {
    /// The dtype of the product of such operands.
    pub fn result(self, operands: DType) -> DType {
        if self == Self::Left { DType::F32 } else { operands }
    }
}

impl Op for Forward<'_> {
    const NAME: &'static str = "matmul";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let (Shape { rows, terms, columns }, dtype) = (self.shape, self.a.dtype());
        require!(
            matches!(dtype, DType::F32 | DType::BF16),
            "a is {dtype}, but it must be f32 or bf16"
        );
        require!(terms > 0 && columns > 0, "it has {terms} terms and {columns} columns");
        checker.exact("a", self.a, dtype, volume(&[rows, terms])?)?;
        checker.exact("b", self.b, dtype, volume(&[terms, columns])?)?;
        let result = self.transposed.result(dtype);
        checker.exact("y", self.y.view(), result, volume(&[rows, columns])?)?;
        if let Some(Shift { bias, addend }) = self.shift {
            checker.exact("bias", bias, DType::F32, columns)?;
            if let Some(addend) = addend {
                let own = checker.rows("the addend", addend, result, columns)?;
                require!(rows.is_multiple_of(own), "an addend of {own} rows does not fill {rows}");
            }
        }
        Ok(rows)
    }
}
