//! Moves each image of a batch by an affine map, and changes its colours.
//!
//! The maps are drawn on the host beforehand, so the op only picks one for each image.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::rng::Rng;
use crate::{DType, Result, View, ViewMut};

/// A row of the table is `[a, b, c, d, e, f, gain, grey, offset]`.
pub const ENTRY: usize = 9;

/// Image `r` takes row `rng.fork(step).below(first + r, rows)` of the table.
///
/// Its pixel `(i, j)` is `gain · v + grey · (the mean of v's channels) + offset`, where `v` is
/// interpolated linearly at `(a i + b j + c, d i + e j + f)`, or at the nearest place inside.
pub struct Forward<'a> {
    /// Height, width and channels of one image.
    pub image: [usize; 3],
    /// `f32`: one row or more.
    pub table: View<'a>,
    pub rng: Rng,
    /// The step counter.
    pub step: View<'a>,
    /// Where these images start in a batch that several devices share.
    pub first: u32,
    pub x: View<'a>,
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "warp";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let image = volume(&self.image)?;
        let rows = checker.float_rows("x", self.x, image)?;
        volume(&[rows, image])?;
        checker.like("y", self.y.view(), self.x)?;
        checker.step(self.step)?;
        let entries = checker.rows("table", self.table, DType::F32, ENTRY)?;
        require!(volume(&[entries, ENTRY])? > 0, "the table is empty");
        Ok(rows)
    }
}
