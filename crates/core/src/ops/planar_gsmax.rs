//! [GSMax](super::gsmax) with the channels before the pixels, as in NCHW.
//!
//! A tensor is any number of images, each of which has a *plane* of values for every channel. The
//! groups run across the planes, at each place in them.

use super::family::short_forms;
use crate::{Groups, Temperature, View, ViewMut};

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

short_forms!(Gsmax, saves y, plane);
