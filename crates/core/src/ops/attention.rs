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
        let Self { sequences, heads, qkv, .. } = *self;
        let width = checker.tokens(sequences, "qkv", qkv)? / 3;
        checker.exact("qkv", qkv, qkv.dtype(), 3 * width * sequences.tokens())?;
        checker.exact("y", self.y.view(), qkv.dtype(), width * sequences.tokens())?;
        require!(
            heads > 0 && width.is_multiple_of(heads) && width / heads <= MAX_HEAD_WIDTH,
            "{width} channels do not make {heads} heads of at most {MAX_HEAD_WIDTH}"
        );
        Ok(if width == 0 { 0 } else { sequences.tokens() })
    }
}
