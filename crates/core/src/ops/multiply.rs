//! Scaling, and the product of two tensors element by element.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::{Result, View, ViewMut};

/// `y = factor · a · b`. An operand that is shorter than `y` repeats, so it may be a row or one value.
#[derive(Debug)]
pub struct Forward<'a> {
    /// A constant.
    pub factor: f32,
    /// Any floats.
    pub a: View<'a>,
    /// Of the same dtype, or `None` for 1.
    pub b: Option<View<'a>>,
    /// Of that dtype too.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "multiply";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let y = self.y.view();
        let len = volume(&[checker.float_rows("y", y, 1)?])?;
        for (name, operand) in [("a", self.a), ("b", self.b.unwrap_or(self.a))] {
            let own = checker.rows(name, operand, y.dtype(), 1)?;
            require!(len.is_multiple_of(own), "{name} has {own} elements, which do not fill {len}");
        }
        Ok(len)
    }
}
