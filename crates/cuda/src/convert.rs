//! Conversion between dtypes, for the `cast` op and for what cuDNN writes in 16 bits.

use gsmax_core::{Result, View};

use crate::arguments::arguments;
use crate::gpu::Gpu;

const PER_THREAD: usize = 8;

/// Overwrites `to`, which is memory of this GPU that the caller may write.
pub fn convert(gpu: &Gpu, from: View, to: View) -> Result<()> {
    assert_eq!(from.len(), to.len());
    let kernel = gpu.kernel(&format!("cast_{}_to_{}", from.dtype(), to.dtype()))?;
    let threads = from.len().div_ceil(PER_THREAD);
    // SAFETY: both have this length.
    unsafe { kernel.launch_threads(threads, arguments![from, to, from.len() as u64]) }
}
