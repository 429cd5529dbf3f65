//! Conversion between floating-point dtypes.

use super::{Checker, Op};
use crate::{Result, View, ViewMut};

/// `y = x`, rounded to nearest even.
pub struct Forward<'a> {
    pub x: View<'a>,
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
