use gsmax_core::ops::layer_norm::Forward;

use super::prelude::*;

/// The most elements that a thread holds, as in `layer_norm.cu`.
const PER_THREAD: usize = 32;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { epsilon, affine, x, y } = op.into_inner();
        let width = affine.len() / 2;
        let (rows, lanes) = (x.len() / width, width.div_ceil(PER_THREAD).next_power_of_two());
        let arguments = arguments![x, y, affine, lanes as u32, rows as u32, width as u32, epsilon];
        let is_aligned = [x, y.view(), affine].into_iter().all(layout::is_vector_aligned);
        let packs = if is_aligned && width.is_multiple_of(8) { "whole" } else { "any" };
        let kernel = self.gpu.kernel(&format!("layer_norm_{packs}_{}", x.dtype()))?;
        // SAFETY: the checks made both views whole rows, of a width that one block can hold.
        unsafe { kernel.launch_threads(rows * lanes, arguments) }
    }
}
