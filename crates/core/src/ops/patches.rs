//! Cuts pictures into the tokens of a vision transformer.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Result, View, ViewMut};

/// What is taken from each byte. The results are exact in every dtype, so a model's own
/// standardisation can go into its first weights.
pub const CENTRE: f32 = 128.0;

/// Square pictures of three channels, in square patches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// The patches along one side of a picture.
    pub across: usize,
    /// The pixels along one side of a patch.
    pub patch: usize,
    /// Whether a picture's rows start with one of zeros, for a class token.
    pub has_class: bool,
}

impl Shape {
    /// The bytes of a picture.
    pub fn bytes(self) -> usize {
        (self.across * self.patch).pow(2) * 3
    }

    /// The rows that a picture gives: any for the class token, then one for each patch.
    pub fn tokens(self) -> usize {
        usize::from(self.has_class) + self.across.pow(2)
    }

    /// The length of a row: a patch's rows, columns and channels, then zeros to keep rows aligned.
    pub fn width(self) -> usize {
        (self.patch.pow(2) * 3).next_multiple_of(8)
    }
}

/// `y` has the [tokens](Shape::tokens) of each picture, with [`CENTRE`] taken from each byte.
pub struct Forward<'a> {
    pub shape: Shape,
    /// `u8`.
    pub pixels: View<'a>,
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "patches";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let (shape, y) = (self.shape, self.y.view());
        let Shape { across, patch, .. } = shape;
        require!(volume(&[across, patch, across, patch, 3])? > 0, "{shape:?} has no pixels");
        let pictures = checker.rows("pixels", self.pixels, DType::U8, shape.bytes())?;
        checker.float_rows("y", y, 1)?;
        checker.exact("y", y, y.dtype(), volume(&[pictures, shape.tokens(), shape.width()])?)?;
        Ok(pictures)
    }
}
