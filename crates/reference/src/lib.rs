//! Every op of gsmax in plain `f64` loops: the specification that the back ends are held to.
//!
//! Each module mirrors the one of the same name in [`gsmax_core::ops`]. Tensors are flat slices
//! with channels last, and results are returned, not written in place. Nothing here is fast, and
//! lengths that do not fit each other panic.

pub mod adamw;
pub mod family;
pub mod gather;
pub mod gelu;
pub mod ground;
pub mod group_max;
pub mod gsmax;
pub mod log_gsmax;
pub mod log_odds;
pub mod matmul;
pub mod multiply;
pub mod unit_length;

#[doc(hidden)]
pub mod add;
#[doc(hidden)]
pub mod attention;
#[doc(hidden)]
pub mod average_pool;
#[doc(hidden)]
pub mod batch_norm;
#[doc(hidden)]
pub mod bias;
#[doc(hidden)]
pub mod cast;
#[doc(hidden)]
pub mod conv;
#[doc(hidden)]
pub mod copy;
#[doc(hidden)]
pub mod crop_flip;
#[doc(hidden)]
pub mod cross_entropy;
#[doc(hidden)]
pub mod dropout;
#[doc(hidden)]
pub mod embedding;
#[doc(hidden)]
pub mod end_step;
#[doc(hidden)]
pub mod layer_norm;
#[doc(hidden)]
pub mod linear;
#[doc(hidden)]
pub mod max_pool;
#[doc(hidden)]
pub mod patches;
#[doc(hidden)]
pub mod relu;
#[doc(hidden)]
pub mod rotate;
#[doc(hidden)]
pub mod sgd;
#[doc(hidden)]
pub mod share_penalties;
#[doc(hidden)]
pub mod token_pool;
#[doc(hidden)]
pub mod warp;

use std::ops::Range;

use gsmax_core::Groups;

/// The elements of every group of every row, in order, for a tensor of `len` elements.
#[doc(hidden)]
pub fn spans(groups: &Groups, len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len)
        .step_by(groups.width())
        .flat_map(|row| groups.ranges().map(move |group| row + group.start..row + group.end))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
