use gsmax_core::ops::layer_norm::Forward;

use super::prelude::*;

/// The most elements that a thread holds, as in `layer_norm.cu`.
const PER_THREAD: usize = 32;

structs! {
    struct Normalise {
        x: Address, y: Address, affine: Address, team: Team, rows: u32, width: u32, epsilon: f32,
    }
}
kernels!(layer_norm: Normalise);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { epsilon, affine, x, y } = op.into_inner();
        let width = affine.len() / 2;
        let (rows, lanes) = (x.len() / width, width.div_ceil(PER_THREAD).next_power_of_two());
        let normalise = fill!(Normalise { x, y, affine, team: lanes, rows, width, epsilon });
        let is_aligned = [x, y.view(), affine].into_iter().all(layout::is_vector_aligned);
        let packs = if is_aligned && width.is_multiple_of(8) { "whole" } else { "any" };
        let variant = format!("{packs}_{}", x.dtype());
        // SAFETY: the checks made both views whole rows, of a width that one block can hold.
        unsafe { self.gpu.launch_threads(variant, rows * lanes, normalise) }
    }
}
