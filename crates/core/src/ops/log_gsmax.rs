//! The logarithm of [GSMax](super::gsmax), which stays finite where GSMax rounds to zero.
//!
//! No result is above 0. A logit of `-inf` gets `-inf`. A NaN or `+inf` makes its whole group NaN and
//! leaves the others alone.

use super::family::short_forms;
use crate::{Groups, Temperature, View, ViewMut};

/// `y[i] = x[i] / T - ln(1 + Σ exp(x[k] / T))`, where `k` runs over the group of `i`.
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

/// `dx[i] = (dy[i] - exp(y[i]) Σ dy[k]) / T`.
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

short_forms!(LogGsmax, saves y);
