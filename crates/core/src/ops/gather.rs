//! Takes rows of a table by their numbers. A number past the end stands for the last row.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Result, View, ViewMut};

/// `y[i] = table[ids[i]]`.
#[derive(Debug)]
pub struct Forward<'a> {
    /// The length of a row.
    pub width: usize,
    /// One row of floats or more.
    pub table: View<'a>,
    /// `u32`.
    pub ids: View<'a>,
    /// A row for each id, in the table's dtype.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "gather_forward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let y = self.y.view();
        checker.exact("y", y, self.table.dtype(), y.len())?;
        check(checker, self.width, self.table, self.ids, ("y", y)).map(|()| self.ids.len())
    }
}

/// Each row of `dtable` becomes the sum of the rows of `dy` that were taken from it.
#[derive(Debug)]
pub struct Backward<'a> {
    /// The length of a row.
    pub width: usize,
    /// `u32`.
    pub ids: View<'a>,
    /// A row for each id.
    pub dy: View<'a>,
    /// `f32`.
    pub dtable: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "gather_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let dtable = self.dtable.view();
        check(checker, self.width, dtable, self.ids, ("dy", self.dy))?;
        checker.rows("dtable", dtable, DType::F32, self.width)
    }
}

fn check(
    checker: &Checker,
    width: usize,
    table: View,
    ids: View,
    (name, taken): (&str, View),
) -> Result<()> {
    volume(&[table.len().max(taken.len())])?;
    require!(checker.float_rows("the table", table, width)? > 0, "the table is empty");
    checker.exact("ids", ids, DType::U32, checker.float_rows(name, taken, width)?)
}
