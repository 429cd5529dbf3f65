//! The launches of `linear_hopper.cu`, whose constants these are.

use cudarc::driver::sys::CUtensorMap;
use gsmax_core::ops::linear::Layer;

use super::prelude::*;
use crate::tensor_map::matrix_map;

const HEIGHT: usize = 128;
const WIDTH: usize = 192;
const LINE: usize = 64;
const SHARED_BYTES: usize = 201 << 10;

structs! {
    pub struct Ending { bias: Address, addend: Address, addend_rows: Divisor }
    struct Maps { x: CUtensorMap, w: CUtensorMap }
    struct Multiply {
        maps: Maps, y: Address, ending: Ending, across: Divisor, rows: u32, outputs: u32,
        stages: u32, tiles: u32,
    }
}
kernels!(linear_hopper: Multiply);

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
    ending: Ending,
) -> Result<()> {
    let (rows, across) = (x.len() / layer.inputs, layer.outputs.div_ceil(WIDTH));
    let tiles = rows.div_ceil(HEIGHT) * across;
    let (outputs, stages) = (layer.outputs, layer.inputs.div_ceil(LINE));
    let maps = Maps {
        x: matrix_map(gpu, x, rows, [HEIGHT, LINE])?,
        w: matrix_map(gpu, w, outputs, [WIDTH, LINE])?,
    };
    let multiply = fill!(Multiply { maps, y, ending, across, rows, outputs, stages, tiles });
    let grid =
        Grid { shared_bytes: SHARED_BYTES, ..Grid::blocks(tiles.min(gpu.multiprocessors())) };
    // SAFETY: the checks gave the views this shape, and the copy engine keeps within its maps.
    unsafe { gpu.launch(variant, grid, multiply) }
}
