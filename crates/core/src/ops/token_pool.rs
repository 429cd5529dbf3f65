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
        check(checker, self.sequences, ("x", self.x), ("y", self.y.view()))
    }
}

/// The gradient of [`Forward`].
pub struct Backward<'a> {
    pub sequences: &'a Sequences,
    pub pooling: Pooling,
    pub dy: View<'a>,
    pub dx: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "token_pool_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        check(checker, self.sequences, ("dx", self.dx.view()), ("dy", self.dy))
    }
}

fn check(
    checker: &Checker,
    sequences: &Sequences,
    tokens: (&str, View),
    pooled: (&str, View),
) -> Result<usize> {
    let (width, count) = (checker.tokens(sequences, tokens.0, tokens.1)?, sequences.count());
    checker.exact(pooled.0, pooled.1, tokens.1.dtype(), count * width)?;
    Ok(if width == 0 { 0 } else { count })
}
