//! Normalises each row by its own mean and variance.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Result, View, ViewMut};

/// The longest row.
pub const MAX_WIDTH: usize = 8192;

/// `y = (x - mean) / √(variance + epsilon) · scale + shift`.
pub struct Forward<'a> {
    pub epsilon: f32,
    /// Each channel's scale, and then each channel's shift, as `f32`s.
    pub affine: View<'a>,
    pub x: View<'a>,
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "layer_norm";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let width = checker.rows("affine", self.affine, DType::F32, 2)?;
        require!(width <= MAX_WIDTH, "a row has {width} channels, but the limit is {MAX_WIDTH}");
        volume(&[self.x.len()])?;
        checker.like("y", self.y.view(), self.x)?;
        checker.float_rows("x", self.x, width)
    }
}
