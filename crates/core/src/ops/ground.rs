//! The chance that a [GSMax](super::gsmax) group is in its ground state, with no channel active.
//!
//! It equals 1 less the group's outputs, but keeps its precision where that difference cancels. A
//! group of nothing but `-inf` gives 1. A NaN or `+inf` gives NaN for the group and its gradient.

use super::family::short_forms;
use crate::{Groups, Temperature, View, ViewMut};

/// `y[g] = 1 / (1 + Σ exp(x[k] / T))`, where `k` runs over group `g`.
#[derive(Debug)]
pub struct Forward<'a> {
    /// How each row splits.
    pub groups: &'a Groups,
    /// `T`.
    pub temperature: Temperature,
    /// Any number of rows of logits, in `f32`, `f16` or `bf16`.
    pub x: View<'a>,
    /// One value per group of each row, in the dtype of `x`.
    pub y: ViewMut<'a>,
}

/// `dx[i] = -dy[g] y[g] gsmax(x)[i] / T`, where `g` is the group of `i`.
#[derive(Debug)]
pub struct Backward<'a> {
    /// How each row splits.
    pub groups: &'a Groups,
    /// `T`.
    pub temperature: Temperature,
    /// The logits that [`Forward`] was given.
    pub x: View<'a>,
    /// The gradient of the chances.
    pub dy: View<'a>,
    /// The gradient of the logits.
    pub dx: ViewMut<'a>,
}

short_forms!(Ground, saves x);
