//! What a back end implements.

use std::time::Duration;

pub use crate::memory::Allocation;
use crate::ops::{
    adamw, add, attention, average_pool, batch_norm, bias, cast, conv, copy, crop_flip,
    cross_entropy, dropout, embedding, end_step, family, gather, gelu, group_max, layer_norm,
    linear, matmul, max_pool, multiply, patches, relu, rotate, sgd, share_penalties, token_pool,
    unit_length, warp,
};
use crate::{DType, Location, Result, View, ViewMut};

/// An op that passed its checks: its views are on the right device, have the dtypes and lengths
/// that its settings imply, and are not empty. Kernels rely on that for memory safety.
pub struct Checked<O>(pub(crate) O);

impl<O> Checked<O> {
    /// The op, which stays checked.
    pub fn get(&self) -> &O {
        &self.0
    }

    /// The op.
    pub fn into_inner(self) -> O {
        self.0
    }
}

/// The kernel of one op on one back end.
pub trait Run<O> {
    /// Runs the op, or queues it behind the ones before it.
    fn run(&self, op: Checked<O>) -> Result<()>;
}

/// Ops that were captured once and can be launched again as one.
pub trait Recording {
    /// Queues the captured ops.
    ///
    /// # Safety
    /// The device and every buffer that existed before the capture and was used in it must still
    /// be alive, and no buffer that was allocated during the capture may be.
    unsafe fn replay(&self) -> Result<()>;
}

/// What a matrix product multiplies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Factors {
    /// Values of this dtype.
    Floats(DType),
    /// The same, which a device may round to integers.
    Rounded(DType, linear::Rounding),
    /// Those of a convolution, for which a device may have a way with fewer products.
    Convolution(DType, conv::Shape),
}

/// Work to be timed or recorded.
pub type Work<'a> = &'a mut dyn FnMut() -> Result<()>;

macro_rules! kernels {
    ($($module:ident::{$($op:ident),+}),+ $(,)?) => {
        /// A kernel for every op.
        pub trait Kernels: $($(for<'a> Run<$module::$op<'a>> +)+)+ Send + Sync {}
        impl<B: $($(for<'a> Run<$module::$op<'a>> +)+)+ Send + Sync> Kernels for B {}
    };
}

kernels! {
    adamw::{Update},
    add::{Forward},
    attention::{Forward, Backward},
    average_pool::{Forward, Backward},
    batch_norm::{Forward, Backward},
    bias::{Forward, Backward},
    cast::{Forward},
    conv::{Forward, BackwardData, BackwardFilter},
    copy::{Forward},
    crop_flip::{Batch},
    cross_entropy::{Loss},
    dropout::{Forward},
    embedding::{Forward},
    end_step::{Update},
    family::{Forward, Backward},
    gather::{Forward, Backward},
    gelu::{Forward, Backward},
    group_max::{Forward, Backward},
    layer_norm::{Forward, Backward},
    linear::{Pack, Forward},
    matmul::{Forward},
    max_pool::{Forward, Backward},
    multiply::{Forward},
    patches::{Forward},
    relu::{Forward, Backward},
    rotate::{Forward},
    sgd::{Update},
    share_penalties::{Loss},
    token_pool::{Forward, Backward},
    unit_length::{Forward, Backward},
    warp::{Forward},
}

/// Kernels, memory and one in-order queue of work.
///
/// # Safety
/// The [location](Self::location) never changes, and each block lies there and has at least the bytes
/// that were asked for. Work touches only its own views and runs in the order in which it was queued.
/// Work on the host, and every transfer, has ended when its call returns.
pub unsafe trait Backend: Kernels {
    /// Where this back end's memory lives.
    fn location(&self) -> Location;

    /// The hardware and the kernels in use, for people.
    fn name(&self) -> String;

    /// Differs between any two versions of this back end's kernels.
    fn kernels_version(&self) -> String;

    /// A line for each op whose usual kernel was found to be wrong on this device, and gave way.
    fn replacements(&self) -> Vec<String> {
        Vec::new()
    }

    /// Why an op was refused, if all of its kernels were found to be wrong on this device.
    fn refusal(&self) -> Option<String> {
        None
    }

    /// Whether a convolutional network trains faster in `bf16` than in `f32`.
    fn favours_bf16(&self) -> bool {
        false
    }

    /// Whether a plain matrix product, and so a transformer, is faster in `bf16`.
    fn multiplies_bf16(&self) -> bool {
        self.favours_bf16()
    }

    /// Whether a linear layer is faster in [8 bits](linear::Rounding::Bits8) than in 16.
    fn multiplies_bytes(&self) -> bool {
        false
    }

    /// One line on how to make this device faster, if there is a way.
    fn advice(&self) -> Option<String> {
        None
    }

    /// The algorithms that were chosen by timing, as versioned JSON. The same choices give the
    /// same bits, so a run stores them.
    fn tuning(&self) -> Option<String> {
        None
    }

    /// Prefers the choices of an earlier [`tuning`](Self::tuning), where they apply to this device.
    fn restore_tuning(&self, _json: &str) -> Result<()> {
        Ok(())
    }

    /// The most multiplications and additions that the device can do in a second, if it can tell.
    /// This may take a moment to measure.
    fn peak_operations(&self, _factors: Factors) -> Option<f64> {
        None
    }

    /// The most device memory that buffers and workspaces have held at once, if it is tracked.
    fn peak_bytes(&self) -> Option<u64> {
        None
    }

    /// A block with unspecified contents.
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>>;

    /// A block for a data set, which may be larger than the device's own memory.
    fn allocate_data_set(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        self.allocate(bytes)
    }

    /// Frees the blocks that wait for reuse.
    fn trim(&self);

    /// Copies from the host once earlier work is done. The sizes are equal and not zero.
    fn write(&self, transfer: Checked<(&[u8], ViewMut)>) -> Result<()>;

    /// Copies to the host once earlier work is done. The sizes are equal and not zero.
    fn read(&self, transfer: Checked<(View, &mut [u8])>) -> Result<()>;

    /// Waits for all queued work.
    fn synchronize(&self) -> Result<()>;

    /// How long the device takes over `work`.
    fn time(&self, work: Work) -> Result<Duration>;

    /// Captures `work` without running it; `None`, with `work` not called, where that gains
    /// nothing. The same work must have run once before, and must not read or write host memory.
    fn record(&self, _work: Work) -> Result<Option<Box<dyn Recording>>> {
        Ok(None)
    }
}
