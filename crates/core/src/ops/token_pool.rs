//! One row for each sequence.

use super::{Checker, Op};
use crate::{Result, Sequences, View, ViewMut};

/// What stands for a sequence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pooling {
    /// Its first token.
    First,
    /// The mean of its tokens.
    Mean,
}

/// `y` has a row for each sequence, from the rows that `x` has for its tokens.
pub struct Forward<'a> {
    pub sequences: &'a Sequences,
    pub pooling: Pooling,
    pub x: View<'a>,
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "token_pool";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let (width, count) = (checker.tokens(self.sequences, "x", self.x)?, self.sequences.count());
        checker.exact("y", self.y.view(), self.x.dtype(), count * width)?;
        Ok(if width == 0 { 0 } else { count })
    }
}
