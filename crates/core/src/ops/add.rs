//! The sum of two tensors.

use super::{Checker, Op};
use crate::{Result, View, ViewMut};

/// `y = a + b`.
pub struct Forward<'a> {
    /// Any floats.
    pub a: View<'a>,
    /// As many, of the same dtype.
    pub b: View<'a>,
    /// The same.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "add";

    fn check(&self, checker: &Checker) -> Result<usize> {
        checker.like("b", self.b, self.a)?;
        checker.like("y", self.y.view(), self.a)?;
        checker.float_rows("a", self.a, 1)
    }
}
