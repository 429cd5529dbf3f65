//! The launches of `conv_hopper.cu`, whose constants these are.

use cudarc::driver::sys::CUtensorMap;
use gsmax_core::DType;
use gsmax_core::ops::conv::Shape;

use super::conv_slices::in_slices;
use super::prelude::*;
use crate::nvidia::Pass;
use crate::tensor_map::{matrix_map, tensor_map};

const STRIP: usize = 64;
const WIDTH: usize = 160;
const LINE: usize = 32;
const TAPS: usize = 3;

/// The pixels in a tile of `Convolve`, and of `FilterGradient`.
const TILE: usize = 256;
const GRADIENT_TILE: usize = 128;

/// Both kernels' rings fit in this.
const SHARED_BYTES: usize = 201 << 10;

structs! {
    struct Maps { images: CUtensorMap, matrix: CUtensorMap }
    struct Tiles { width: u32, area: u32, count: u32, lines: u32 }
    struct FilterGradient {
        maps: Maps, tiles: Tiles, results: Address, channels: u32, filters: u32, slices: u32,
    }
    struct Convolve {
        maps: Maps, tiles: Tiles, output: Address, pixels: u32, inputs: u32, outputs: u32,
    }
}
kernels!(conv_hopper_backward_filter: FilterGradient, conv_hopper: Convolve);

/// Runs a pass of a checked convolution if it is one that the kernels cover, and says whether it is.
pub fn convolve(gpu: &Gpu, pass: Pass, shape: Shape, [x, w, y]: [View; 3]) -> Result<bool> {
    let Shape { height, width, channels, filters, kernel, stride, padding, .. } = shape;
    let area = height * width;
    let is_covered = gpu.capability() == (9, 0)
        && x.dtype() == DType::BF16
        && (kernel, stride, padding) == (TAPS, 1, 1)
        && channels.is_multiple_of(WIDTH)
        && filters.is_multiple_of(WIDTH)
        && (matches!(width, 8 | 16 | 32) && area.is_multiple_of(TILE) || (height, width) == (8, 8))
        && [x, w, y].into_iter().all(layout::is_vector_aligned);
    if is_covered {
        match pass {
            Pass::Forward => apply_filters(gpu, "forward", shape, WIDTH, [x, w, y])?,
            Pass::BackwardData => apply_filters(gpu, "backward_data", shape, LINE, [y, w, x])?,
            Pass::BackwardFilter => filter_gradient(gpu, shape, [x, w, y])?,
        }
    }
    Ok(is_covered)
}

fn apply_filters(
    gpu: &Gpu,
    direction: &str,
    shape: Shape,
    filters_per_box: usize,
    [input, w, output]: [View; 3],
) -> Result<()> {
    let pixels = shape.batch * shape.height * shape.width;
    let (inputs, outputs) = (input.len() / pixels, output.len() / pixels);
    let (images, tiles) = tiles(gpu, shape, input, TILE)?;
    let maps = Maps { images, matrix: matrix_map(gpu, w, shape.filters, [filters_per_box, LINE])? };
    let convolve = fill!(Convolve { maps, tiles, output, pixels, inputs, outputs });
    let jobs = pixels.div_ceil(TILE) * (outputs / WIDTH);
    // The fewest blocks that need no more rounds than one on each multiprocessor would.
    let blocks = jobs.div_ceil(jobs.div_ceil(gpu.multiprocessors()));
    // SAFETY: the checks gave the views this shape, and the copy engine keeps within its maps.
    unsafe { gpu.launch(direction, grid(blocks), convolve) }
}

fn filter_gradient(gpu: &Gpu, shape: Shape, [x, dw, dy]: [View; 3]) -> Result<()> {
    let Shape { batch, height, width, channels, filters, .. } = shape;
    let pixels = batch * height * width;
    let jobs = (TAPS * channels).div_ceil(STRIP) * (filters / WIDTH);
    let slices = (gpu.multiprocessors() / jobs).clamp(1, pixels.div_ceil(GRADIENT_TILE));
    in_slices(gpu, dw, slices, |results| {
        let (images, tiles) = tiles(gpu, shape, x, GRADIENT_TILE)?;
        let maps = Maps { images, matrix: matrix_map(gpu, dy, pixels, [GRADIENT_TILE, LINE])? };
        let gradient = fill!(FilterGradient { maps, tiles, results, channels, filters, slices });
        // SAFETY: as above, and `results` has room for a gradient from each slice.
        unsafe { gpu.launch("", grid(jobs * slices), gradient) }
    })
}

fn grid(blocks: usize) -> Grid {
    Grid { shared_bytes: SHARED_BYTES, ..Grid::blocks(blocks) }
}

/// The map of a batch of images, and its `Tiles`.
fn tiles(gpu: &Gpu, shape: Shape, images: View, pixels: usize) -> Result<(CUtensorMap, Tiles)> {
    let Shape { batch, height, width, .. } = shape;
    let (area, rows) = (height * width, height.min(pixels / width) + 2);
    let sizes = [images.len() / (batch * area), width, height, batch];
    let per_tile = pixels.div_ceil(area);
    let map = tensor_map(gpu, images, sizes, [LINE, width, rows, per_tile])?;
    let (count, lines) = ((batch * area).div_ceil(pixels), width * rows * per_tile);
    Ok((map, fill!(Tiles { width, area, count, lines })))
}
