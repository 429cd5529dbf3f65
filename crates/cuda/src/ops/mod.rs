//! Each op's launch. Its structs are those of the `.cu` file of the same name.

mod adamw;
mod add;
mod attention;
mod attention_backward;
mod average_pool;
mod batch_norm;
mod bias;
mod cast;
mod column_sums;
mod conv;
mod conv_hopper;
mod conv_slices;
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
mod linear_hopper;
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

/// What every op's file needs.
mod prelude {
    pub use gsmax_core::backend::{Checked, Run};
    pub use gsmax_core::{Result, View};

    pub use crate::backend::Cuda;
    pub use crate::gpu::Gpu;
    pub use crate::kernel::Grid;
    pub(crate) use crate::layout;
    pub use crate::layout::{ChannelVectors, Divisor, Plane, Team};
    pub use crate::parameters::{Address, Field, NULL, Parameters};
    pub(crate) use crate::parameters::{fill, kernels, structs};
}
