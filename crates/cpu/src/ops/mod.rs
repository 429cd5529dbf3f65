//! The kernels. Each file implements the op of the same name in `gsmax_core::ops`.

mod adamw;
mod add;
mod attention;
mod average_pool;
mod batch_norm;
mod bias;
mod cast;
pub(crate) mod conv;
mod copy;
mod crop_flip;
mod cross_entropy;
mod dropout;
mod embedding;
mod end_step;
mod family;
mod gather;
mod gelu;
mod group_max;
mod layer_norm;
mod linear;
mod matmul;
mod max_pool;
mod multiply;
mod patches;
mod relu;
mod rotate;
mod sgd;
mod share_penalties;
mod token_pool;
mod unit_length;
mod warp;

use gsmax_core::{Result, View};

/// The value of the step counter.
fn step_number(step: View) -> Result<u32> {
    Ok(step.host::<u32>()?[0])
}
