//! A filter gradient that is summed in slices, so that its one long sum fills the GPU.

use super::prelude::*;

/// Has `launch` write one filter gradient for each slice at an address, and adds them up in `dw`.
pub(super) fn in_slices(
    gpu: &Gpu,
    dw: View,
    slices: usize,
    launch: impl FnOnce(u64) -> Result<()>,
) -> Result<()> {
    if slices == 1 {
        return launch(dw.address());
    }
    let parts = gpu.allocate(slices * dw.bytes())?;
    launch(parts.address())?;
    let arguments = arguments![parts.address(), dw, dw.len() as u64, slices as u32];
    let threads = dw.len().div_ceil(layout::vector(dw.dtype()));
    // SAFETY: `parts` holds this many results of the length of `dw`.
    unsafe { gpu.kernel("conv_sum_slices")?.launch_threads(threads, arguments) }
}
