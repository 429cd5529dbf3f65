//! Conversion between floating-point dtypes.

use super::{Checker, Op};
use crate::{Result, View, ViewMut};

/// `y = x`, rounded to nearest even.
pub struct Forward<'a> {
    /// Any floats.
    pub x: View<'a>,
    /// As many, of any floating-point dtype.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "cast";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let y = self.y.view();
        checker.float_rows("y", y, 1)?;
        checker.exact("y", y, y.dtype(), self.x.len())?;
        checker.float_rows("x", self.x, 1)
    }
}
