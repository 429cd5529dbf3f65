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
        checker.like("y", self.y.view(), self.x)?;
        check(checker, self.affine, self.x)
    }
}

/// The gradient of [`Forward`]. It computes each row's statistics again.
pub struct Backward<'a> {
    pub epsilon: f32,
    pub affine: View<'a>,
    pub x: View<'a>,
    pub dy: View<'a>,
    pub dx: ViewMut<'a>,
    pub daffine: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "layer_norm_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        checker.like("dy", self.dy, self.x)?;
        checker.like("dx", self.dx.view(), self.x)?;
        checker.like("daffine", self.daffine.view(), self.affine)?;
        check(checker, self.affine, self.x)
    }
}

fn check(checker: &Checker, affine: View, x: View) -> Result<usize> {
    let width = checker.rows("affine", affine, DType::F32, 2)?;
    require!(width <= MAX_WIDTH, "a row has {width} channels, but the limit is {MAX_WIDTH}");
    volume(&[x.len()])?;
    checker.float_rows("x", x, width)
}
