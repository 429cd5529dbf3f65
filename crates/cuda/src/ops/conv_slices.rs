//! A gradient of weights that is summed in slices, so that its one long sum fills the GPU.

use super::prelude::*;

structs! {
    pub struct SumSlices { slices: Address, dw: Address, length: u64, count: u32 }
}

/// Has `launch` write one gradient for each slice at an address, and adds them up in `dw`.
pub(super) fn in_slices(
    gpu: &Gpu,
    dw: View,
    slices: usize,
    launch: impl FnOnce(Address) -> Result<()>,
) -> Result<()> {
    if slices == 1 {
        return launch(Address(dw.address()));
    }
    let parts = gpu.allocate(slices * dw.bytes())?;
    launch(Address(parts.address()))?;
    let sum = fill!(SumSlices { slices: parts, dw, length: dw.len(), count: slices });
    let threads = dw.len().div_ceil(layout::vector(dw.dtype()));
    // SAFETY: `parts` holds this many results of the length of `dw`.
    unsafe { gpu.launch_threads("", threads, sum) }
}
