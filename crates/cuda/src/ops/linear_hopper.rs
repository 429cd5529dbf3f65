//! The launches of `linear_hopper.cu`, whose constants these are.

use gsmax_core::ops::linear::Layer;

use super::prelude::*;
use crate::tensor_map::matrix_map;

const HEIGHT: usize = 128;
const WIDTH: usize = 192;
const LINE: usize = 64;
const SHARED_BYTES: usize = 201 << 10;

/// Whether the kernels can take a layer on these views.
pub fn covers(gpu: &Gpu, layer: Layer, views: [View; 5]) -> bool {
    gpu.capability() == (9, 0)
        && layer.dtype.size() == 2
        && layer.inputs.is_multiple_of(8)
        && layer.outputs.is_multiple_of(8)
        && views.into_iter().all(layout::is_vector_aligned)
}

/// Runs a checked layer that the kernels [cover](covers).
pub fn launch(
    gpu: &Gpu,
    layer: Layer,
    variant: &str,
    [x, w, y]: [View; 3],
    ending: Arguments,
) -> Result<()> {
    let (rows, across) = (x.len() / layer.inputs, layer.outputs.div_ceil(WIDTH));
    let tiles = rows.div_ceil(HEIGHT) * across;
    let arguments = arguments![
        matrix_map(gpu, x, rows, [HEIGHT, LINE])?,
        matrix_map(gpu, w, layer.outputs, [WIDTH, LINE])?,
        y,
        ending,
        layout::divisor(across),
        rows as u32,
        layer.outputs as u32,
        layer.inputs.div_ceil(LINE) as u32,
        tiles as u32,
    ];
    let grid =
        Grid { shared_bytes: SHARED_BYTES, ..Grid::blocks(tiles.min(gpu.multiprocessors())) };
    // SAFETY: the checks gave the views this shape, and the copy engine keeps within its maps.
    unsafe { gpu.kernel(&format!("linear_hopper_{variant}"))?.launch(grid, arguments) }
}
