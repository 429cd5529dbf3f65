use gsmax_core::ops::layer_norm::{Backward, Forward};

use super::column_sums::{ColumnSums, sum_columns};
use super::prelude::*;

/// The most elements that a thread holds, as in `layer_norm.cu`.
const PER_THREAD: usize = 32;

structs! {
    struct Normalise {
        x: Address, y: Address, affine: Address, team: Team, rows: u32, width: u32, epsilon: f32,
    }
    struct InputGradient {
        x: Address, dy: Address, affine: Address, dx: Address, statistics: Address, rows: u32,
        width: u32, epsilon: f32,
    }
    struct AffineGradient { x: Address, dy: Address, statistics: Address, daffine: ColumnSums }
}
kernels! {
    layer_norm_backward_input: InputGradient,
    layer_norm_backward_affine: AffineGradient,
    layer_norm: Normalise,
}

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

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { epsilon, affine, x, dy, dx, daffine } = op.into_inner();
        let (gpu, width) = (&self.gpu, affine.len() / 2);
        let rows = x.len() / width;
        let statistics = gpu.working_space(rows * size_of::<[f32; 2]>())?;
        let gradient = fill!(InputGradient { x, dy, affine, dx, statistics, rows, width, epsilon });
        // SAFETY: the checks made the views so many whole rows, and each has room for two statistics.
        unsafe { gpu.launch_threads(x.dtype(), rows * layout::WARP, gradient)? };
        sum_columns(gpu, x, width, daffine.view(), |daffine, grid| {
            // SAFETY: as above, and `daffine` has two sums for each column.
            unsafe {
                gpu.launch(x.dtype(), grid, fill!(AffineGradient { x, dy, statistics, daffine }))
            }
        })
    }
}
