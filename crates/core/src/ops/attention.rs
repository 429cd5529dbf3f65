//! Self-attention within each sequence of a batch.

use super::checker::volume;
use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Result, Sequences, View, ViewMut};

/// The most channels that a head may have.
pub const MAX_HEAD_WIDTH: usize = 128;

/// A key with this bias gets no weight, so a device may pass it over.
pub const HIDDEN: f32 = -3e4;
/// Where attention may [round](Forward::rounded), the largest query, key and weight of a head become this
/// integer, and its largest value half of it. Then 256 products still fit in 32 bits.
pub const ROUNDED_TOP: f32 = 4095.0;

/// For each head and token, `y = Σ softmax(q · k / √d + bias) v` over the tokens of its own sequence,
/// where `d` is the width of a head. A device may round the softmax to the dtype.
pub struct Forward<'a> {
    pub sequences: &'a Sequences,
    pub heads: usize,
    /// For each head, an odd number of `f32`s. The middle one is for a query's own key, the next for the
    /// key before that, and so on both ways. The first and the last also serve all keys beyond them.
    pub bias: Option<View<'a>>,
    /// Whether a device may round all the factors to [integers](ROUNDED_TOP).
    pub rounded: bool,
    /// For each token, every head's query, then every head's key, then every head's value.
    pub qkv: View<'a>,
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "attention";

    fn check(&self, checker: &Checker) -> Result<usize> {
        check_bias(checker, self.heads, self.bias)?;
        check(checker, self.sequences, self.heads, self.qkv, ("y", self.y.view()))
    }
}

/// The gradient of [`Forward`]. It computes the softmax again, so that need not be kept.
pub struct Backward<'a> {
    pub sequences: &'a Sequences,
    pub heads: usize,
    /// It gets no gradient.
    pub bias: Option<View<'a>>,
    pub qkv: View<'a>,
    pub dy: View<'a>,
    pub dqkv: ViewMut<'a>,
}

impl Op for Backward<'_> {
    const NAME: &'static str = "attention_backward";

    fn check(&self, checker: &Checker) -> Result<usize> {
        check_bias(checker, self.heads, self.bias)?;
        checker.like("dqkv", self.dqkv.view(), self.qkv)?;
        check(checker, self.sequences, self.heads, self.qkv, ("dy", self.dy))
    }
}

fn check_bias(checker: &Checker, heads: usize, bias: Option<View>) -> Result<()> {
    let Some(bias) = bias else { return Ok(()) };
    let each = volume(&[checker.rows("bias", bias, DType::F32, heads)?, heads])? / heads;
    require!(each % 2 == 1, "the bias has {each} values for each head, which is no odd number");
    Ok(())
}

fn check(
    checker: &Checker,
    sequences: &Sequences,
    heads: usize,
    qkv: View,
    (name, result): (&str, View),
) -> Result<usize> {
    let depth = head_width(checker, sequences, heads, qkv)?;
    checker.exact(name, result, qkv.dtype(), qkv.len() / 3)?;
    Ok(if depth == 0 { 0 } else { sequences.tokens() })
}

pub(super) fn head_width(
    checker: &Checker,
    sequences: &Sequences,
    heads: usize,
    qkv: View,
) -> Result<usize> {
    let width = checker.tokens(sequences, "qkv", qkv)? / 3;
    checker.exact("qkv", qkv, qkv.dtype(), 3 * width * sequences.tokens())?;
    require!(
        heads > 0 && width.is_multiple_of(heads) && width / heads <= MAX_HEAD_WIDTH,
        "{width} channels do not make {heads} heads of at most {MAX_HEAD_WIDTH}"
    );
    Ok(width / heads)
}
