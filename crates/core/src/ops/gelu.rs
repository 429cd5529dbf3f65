//! The Gaussian error linear unit, `x Φ(x)`, where `Φ` is the normal distribution.

use super::{Checker, Op};
use crate::{Result, View, ViewMut};

/// `y = x Φ(x)`, within 1e-6.
#[derive(Debug)]
pub struct Forward<'a> {
    /// Any floats.
    pub x: View<'a>,
    /// As many, of the same dtype.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "gelu_forward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        checker.like("y", self.y.view(), self.x)?;
        checker.float_rows("x", self.x, 1)
    }
}

/// `dx = dy (Φ(x) + x Φ'(x))`, with that slope within 1e-5.
#[derive(Debug)]
pub struct Backward<'a> {
    /// The input of [`Forward`].
    pub x: View<'a>,
    /// The gradient of its result.
    pub dy: View<'a>,
    /// The gradient of `x`.
    pub dx: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "gelu_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        checker.like("dy", self.dy, self.x)?;
        checker.like("dx", self.dx.view(), self.x)?;
        checker.float_rows("x", self.x, 1)
    }
}
