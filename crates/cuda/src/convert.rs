//! Conversion between dtypes, for the `cast` op and for what cuDNN writes in 16 bits.

use gsmax_core::{Result, View};

use crate::gpu::Gpu;
use crate::parameters::{Address, Field, fill, kernels, structs};

const PER_THREAD: usize = 8;

structs! {
    struct Cast { x: Address, y: Address, length: u64 }
}
kernels!(cast: Cast);

/// Overwrites `to`, which is memory of this GPU that the caller may write.
pub fn convert(gpu: &Gpu, from: View, to: View) -> Result<()> {
    assert_eq!(from.len(), to.len());
    let variant = format!("{}_to_{}", from.dtype(), to.dtype());
    let threads = from.len().div_ceil(PER_THREAD);
    // SAFETY: both have this length.
    unsafe {
        gpu.launch_threads(variant, threads, fill!(Cast { x: from, y: to, length: from.len() }))
    }
}
