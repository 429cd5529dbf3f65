//! The log-odds that a GSMax group is out of its ground state, in the units of the logits.
//!
//! A group of nothing but `-inf` gives `-inf` and a zero gradient. A NaN or `+inf` gives NaN for
//! the group and for all of its gradient.

use super::family::short_forms;
use crate::{Groups, Temperature, View, ViewMut};

/// `y[g] = T ln Σ exp(x[k] / T)`, where `k` runs over group `g`.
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

/// `dx[i] = dy[g] softmax(x / T)[i]`, with the plain softmax over group `g`.
#[derive(Debug)]
pub struct Backward<'a> {
    /// How each row splits.
    pub groups: &'a Groups,
    /// `T`.
    pub temperature: Temperature,
    /// The logits that [`Forward`] was given.
    pub x: View<'a>,
    /// The gradient of the log-odds.
    pub dy: View<'a>,
    /// The gradient of the logits.
    pub dx: ViewMut<'a>,
}

short_forms!(LogOdds, saves x);
