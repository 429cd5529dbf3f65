//! [GSMax](super::gsmax) with the channels before the pixels, as in NCHW.
//!
//! A tensor is any number of images, each of which has a *plane* of values for every channel. The
//! groups run across the planes, at each place in them.

use super::{Checker, Op};
use crate::error::require;
use crate::{Groups, Result, Temperature, View, ViewMut};

/// As [`gsmax::Forward`](super::gsmax::Forward).
#[derive(Debug)]
pub struct Forward<'a> {
    /// How the channels split.
    pub groups: &'a Groups,
    /// `T`.
    pub temperature: Temperature,
    /// The values in a plane: `H × W` for NCHW.
    pub plane: usize,
    /// Any number of images of logits, in `f32`, `f16` or `bf16`.
    pub x: View<'a>,
    /// The result, like `x`.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "planar_gsmax_forward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        checker.like("y", self.y.view(), self.x)?;
        checker.float_rows("x", self.x, image_len(self.groups, self.plane)?)
    }
}

/// As [`gsmax::Backward`](super::gsmax::Backward).
#[derive(Debug)]
pub struct Backward<'a> {
    /// How the channels split.
    pub groups: &'a Groups,
    /// `T`.
    pub temperature: Temperature,
    /// The values in a plane.
    pub plane: usize,
    /// The result of [`Forward`].
    pub y: View<'a>,
    /// The gradient of `y`.
    pub dy: View<'a>,
    /// The gradient of the logits.
    pub dx: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "planar_gsmax_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        checker.like("dy", self.dy, self.y)?;
        checker.like("dx", self.dx.view(), self.y)?;
        checker.float_rows("y", self.y, image_len(self.groups, self.plane)?)
    }
}

fn image_len(groups: &Groups, plane: usize) -> Result<usize> {
    require!(plane > 0, "a plane has 0 values, but it needs at least 1");
    Ok(groups.width().saturating_mul(plane))
}
