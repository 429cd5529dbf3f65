//! Self-attention within each sequence of a batch.

use super::{Checker, Op};
use crate::error::require;
use crate::{Result, Sequences, View, ViewMut};

/// The most channels that a head may have.
pub const MAX_HEAD_WIDTH: usize = 128;

/// For each head and token, `y = Σ softmax(q · k / √d) v` over the tokens of its own sequence,
/// where `d` is the width of a head. A device may round the softmax to the dtype.
pub struct Forward<'a> {
    pub sequences: &'a Sequences,
    pub heads: usize,
    /// For each token, every head's query, then every head's key, then every head's value.
    pub qkv: View<'a>,
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "attention";

    fn check(&self, checker: &Checker) -> Result<usize> {
        check(checker, self.sequences, self.heads, self.qkv, ("y", self.y.view()))
    }
}

/// The gradient of [`Forward`]. It computes the softmax again, so that need not be kept.
pub struct Backward<'a> {
    pub sequences: &'a Sequences,
    pub heads: usize,
    pub qkv: View<'a>,
    pub dy: View<'a>,
    pub dqkv: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "attention_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        checker.like("dqkv", self.dqkv.view(), self.qkv)?;
        check(checker, self.sequences, self.heads, self.qkv, ("dy", self.dy))
    }
}

fn check(
    checker: &Checker,
    sequences: &Sequences,
    heads: usize,
    qkv: View,
    (name, result): (&str, View),
) -> Result<usize> {
    let width = checker.tokens(sequences, "qkv", qkv)? / 3;
    checker.exact("qkv", qkv, qkv.dtype(), 3 * width * sequences.tokens())?;
    checker.exact(name, result, qkv.dtype(), width * sequences.tokens())?;
    require!(
        heads > 0 && width.is_multiple_of(heads) && width / heads <= MAX_HEAD_WIDTH,
        "{width} channels do not make {heads} heads of at most {MAX_HEAD_WIDTH}"
    );
    Ok(if width == 0 { 0 } else { sequences.tokens() })
}
