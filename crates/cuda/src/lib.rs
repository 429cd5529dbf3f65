//! GSMax and training kernels for NVIDIA GPUs.
//!
//! The kernels need only a driver (525 or later) and a card of compute capability 7.0 or more.
//! Convolutions and matrix products use cuDNN and cuBLAS when those can be found. Nothing of
//! NVIDIA's is needed to build this crate.
//!
//! Before an op first runs on a card, its kernels are held to the `f64` reference there. A kernel that
//! fails gives way to a plainer one, and if none is left the op is an error. The verdicts are kept in
//! the user's cache.
//!
//! Every call makes the GPU's primary context the calling thread's current one.

mod backend;
mod cache;
mod card;
mod context;
mod convert;
mod driver;
mod gpu;
mod graph;
mod kernel;
mod layout;
mod memory;
mod nvidia;
mod ops;
mod options;
mod parameters;
mod tensor_map;
mod trust;

use std::ffi::c_void;

use gsmax_core::{Device, Result};

use crate::card::Card;
use crate::context::Context;
pub use crate::options::Options;
#[doc(hidden)]
pub use crate::options::variants;

/// Whether a driver that is recent enough is installed and reports a GPU.
pub fn is_present() -> bool {
    driver::start().is_ok_and(|count| count > 0)
}

/// The GPU with this ordinal, with the default [`Options`] and a stream of its own.
pub fn device(ordinal: usize) -> Result<Device> {
    Options::default().open(ordinal)
}

/// A GPU that queues its work on your `CUstream`, for use with your own device pointers.
///
/// The first use of each kernel compiles it, and that of each ragged row uploads a table and waits,
/// so run an op once before you capture it in a graph.
///
/// # Safety
/// `stream` must be null (the default stream) or belong to the GPU's primary context, which is the
/// one that the CUDA runtime uses. It must outlive the device and its buffers.
pub unsafe fn device_on_stream(ordinal: usize, stream: *mut c_void) -> Result<Device> {
    // SAFETY: the caller vouches for the stream.
    let context = unsafe { Context::open(ordinal, Some(stream.cast()))? };
    Card::device(context, Options::default())
}
