//! The differentiable ops, as methods of [`Tape`](crate::Tape): forward beside backward.

mod add;
mod attention;
mod average_pool;
pub(crate) mod batch_norm;
mod cast;
pub(crate) mod conv;
mod custom;
mod dropout;
pub(crate) mod embedding;
mod gather;
mod gelu;
mod group_max;
mod gsmax;
pub(crate) mod layer_norm;
pub(crate) mod linear;
mod log_odds;
mod matmul;
pub(crate) mod max_pool;
mod multiply;
mod parameter;
mod patches;
mod relu;
mod rotate;
mod sum;
mod token_pool;
mod unit_length;
