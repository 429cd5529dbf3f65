//! Rotary positions (Su and others, 2021): queries and keys are turned by their place in a sequence.

use super::{Checker, Op, attention};
use crate::error::require;
use crate::{DType, Result, Sequences, View, ViewMut};

/// Turns each channel in the first half of a head toward its twin in the second. The values of `qkv` are
/// copied as they are.
pub struct Forward<'a> {
    /// Where each token stands.
    pub sequences: &'a Sequences,
    /// Their width is even.
    pub heads: usize,
    /// For each place, as `f32`s, the cosine of each pair's angle and then the sine of each.
    pub angles: View<'a>,
    /// Whether it turns the other way, which gives the gradient.
    pub back: bool,
    /// As [attention](attention::Forward::qkv) takes it.
    pub qkv: View<'a>,
    /// As many, of the same dtype.
    pub y: ViewMut<'a>,
}

impl Op for Forward<'_> {
    const NAME: &'static str = "rotate";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let Self { sequences, heads, qkv, .. } = *self;
        checker.like("y", self.y.view(), qkv)?;
        let depth = attention::head_width(checker, sequences, heads, qkv)?;
        if depth == 0 {
            return Ok(0);
        }
        require!(depth % 2 == 0, "a head of {depth} channels has no two halves");
        let (places, longest) =
            (checker.rows("angles", self.angles, DType::F32, depth)?, sequences.longest());
        require!(longest <= places, "a sequence has {longest} tokens, but {places} have angles");
        Ok(sequences.tokens())
    }
}
