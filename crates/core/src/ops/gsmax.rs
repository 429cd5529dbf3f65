//! A softmax over each group, with a ground state.
//!
//! The ground state is an extra logit of 0, so a group's outputs add up to less than one. A logit
//! of `-inf` gets 0. A NaN or `+inf` makes its whole group NaN and leaves the others alone.

use super::family::short_forms;
use crate::{Groups, Temperature, View, ViewMut};

/// Results of a smaller magnitude than this, 2^-64, may come out as zero. The CPU zeroes them so
/// that the products that follow meet no subnormal numbers, which are slow.
pub const NEGLIGIBLE: f32 = 1.0 / (1u128 << 64) as f32;

/// `y[i] = exp(x[i] / T) / (1 + Σ exp(x[k] / T))`, where `k` runs over the group of `i`.
#[derive(Debug)]
pub struct Forward<'a> {
    /// How each row splits.
    pub groups: &'a Groups,
    /// `T`.
    pub temperature: Temperature,
    /// Any number of rows of logits, in `f32`, `f16` or `bf16`.
    pub x: View<'a>,
    /// The result, like `x`.
    pub y: ViewMut<'a>,
}

/// `dx[i] = y[i] (dy[i] - Σ y[k] dy[k]) / T`.
#[derive(Debug)]
pub struct Backward<'a> {
    /// How each row splits.
    pub groups: &'a Groups,
    /// `T`.
    pub temperature: Temperature,
    /// The result of [`Forward`].
    pub y: View<'a>,
    /// The gradient of `y`.
    pub dy: View<'a>,
    /// The gradient of the logits.
    pub dx: ViewMut<'a>,
}

short_forms!(Gsmax, saves y);
