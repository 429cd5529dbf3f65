//! Op descriptions, for [`Device::run`](crate::Device::run).
//!
//! Tensors are flat and contiguous with channels last, unless an op has a `plane`. `dx` is the
//! gradient of `x`. Outputs are overwritten unless their description says otherwise. Arithmetic is
//! in `f32` whatever the dtype, and the same inputs give the same bits on the same device.

pub mod adamw;
mod checker;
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
pub mod planar_gsmax;
pub mod unit_length;

pub mod add;
#[doc(hidden)]
pub mod attention;
#[doc(hidden)]
pub mod average_pool;
#[doc(hidden)]
pub mod batch_norm;
#[doc(hidden)]
pub mod bias;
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

pub(crate) use checker::Checker;

/// Something that back ends have a kernel for.
pub trait Op {
    /// The name used in messages, such as `relu_forward`.
    const NAME: &'static str;

    /// The name of this very op, which may also tell its settings.
    fn name(&self) -> &'static str {
        Self::NAME
    }

    /// Checks the views against the settings and returns the number of rows.
    #[doc(hidden)]
    fn check(&self, checker: &Checker) -> crate::Result<usize>;
}

/// Something that a [`Device`](crate::Device) can run: an [`Op`], or a short form of one.
pub trait Call {
    /// The op that it stands for.
    type Op: Op;

    /// That op.
    fn into_op(self) -> Self::Op;
}

impl<O: Op> Call for O {
    type Op = Self;

    fn into_op(self) -> Self {
        self
    }
}
