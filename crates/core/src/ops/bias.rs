//! A constant per channel.

use super::checker::volume;
use super::{Checker, Op};
use crate::{DType, Result, View, ViewMut};

/// `y[row][c] += bias[c]`, in place.
pub struct Forward<'a> {
    /// `f32`.
    pub bias: View<'a>,
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "bias_forward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        check(checker, self.bias, self.y.view())
    }
}

/// `dbias[c] = Σ dy[row][c]`.
pub struct Backward<'a> {
    pub dy: View<'a>,
    /// `f32`.
    pub dbias: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "bias_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        check(checker, self.dbias.view(), self.dy)
    }
}

fn check(checker: &Checker, bias: View, y: View) -> Result<usize> {
    volume(&[y.len()])?;
    checker.float_rows("y", y, checker.rows("bias", bias, DType::F32, 1)?)
}
