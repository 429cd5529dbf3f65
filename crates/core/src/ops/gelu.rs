//! The Gaussian error linear unit, `x Φ(x)`, where `Φ` is the normal distribution.

use super::{Checker, Op};
use crate::{Result, View, ViewMut};

/// What a network takes for `Φ`. The two results differ by up to 5e-4.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Curve {
    /// The distribution itself.
    Normal,
    /// `(1 + tanh(√(2/π) (x + 0.044715 x³))) / 2`, from Hendrycks and Gimpel (2016).
    Tanh,
}

/// `y = x Φ(x)`, within 1e-6.
#[derive(Debug)]
pub struct Forward<'a> {
    /// What stands for `Φ`.
    pub curve: Curve,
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
    /// What stands for `Φ`.
    pub curve: Curve,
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
