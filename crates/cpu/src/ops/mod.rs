//! The kernels. Each file implements the op of the same name in `gsmax_core::ops`.

mod add;
mod average_pool;
mod batch_norm;
mod bias;
mod cast;
mod conv;
mod copy;
mod crop_flip;
mod cross_entropy;
mod dropout;
mod end_step;
mod group_max;
mod gsmax;
mod log_odds;
mod max_pool;
mod planar_gsmax;
mod relu;
mod sgd;
mod share_penalties;

use gsmax_core::{Result, View};

/// The value of the step counter.
fn step_number(step: View) -> Result<u32> {
    Ok(step.host::<u32>()?[0])
}
