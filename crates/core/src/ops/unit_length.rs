//! Scales each row to a length of 1.

use super::checker::volume;
use super::{Checker, Op};
use crate::{Result, View, ViewMut};

/// A shorter row is divided by this in place of its length, as in PyTorch.
pub const LEAST_LENGTH: f32 = 1e-12;

/// `y = x / |x|`.
#[derive(Debug)]
pub struct Forward<'a> {
    /// The number of values in a row.
    pub width: usize,
    /// Rows of floats.
    pub x: View<'a>,
    /// As many, of the same dtype.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "unit_length_forward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        volume(&[self.x.len()])?;
        checker.like("y", self.y.view(), self.x)?;
        checker.float_rows("x", self.x, self.width)
    }
}

/// `dx = (dy - y (y · dy)) / |x|`.
#[derive(Debug)]
pub struct Backward<'a> {
    /// The number of values in a row.
    pub width: usize,
    /// The input of [`Forward`].
    pub x: View<'a>,
    /// The gradient of its result.
    pub dy: View<'a>,
    /// The gradient of `x`.
    pub dx: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "unit_length_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        volume(&[self.x.len()])?;
        checker.like("dy", self.dy, self.x)?;
        checker.like("dx", self.dx.view(), self.x)?;
        checker.float_rows("x", self.x, self.width)
    }
}
