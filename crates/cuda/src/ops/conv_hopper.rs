//! The launches of `conv_hopper.cu`, whose constants these are.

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
    let arguments = arguments![
        images,
        matrix_map(gpu, w, shape.filters, [filters_per_box, LINE])?,
        tiles,
        output,
        pixels as u32,
        inputs as u32,
        outputs as u32,
    ];
    let jobs = pixels.div_ceil(TILE) * (outputs / WIDTH);
    // The fewest blocks that need no more rounds than one on each multiprocessor would.
    let blocks = jobs.div_ceil(jobs.div_ceil(gpu.multiprocessors()));
    let kernel = gpu.kernel(&format!("conv_hopper_{direction}"))?;
    // SAFETY: the checks gave the views this shape, and the copy engine keeps within its maps.
    unsafe { kernel.launch(grid(blocks), arguments) }
}

fn filter_gradient(gpu: &Gpu, shape: Shape, [x, dw, dy]: [View; 3]) -> Result<()> {
    let Shape { batch, height, width, channels, filters, .. } = shape;
    let pixels = batch * height * width;
    let jobs = (TAPS * channels).div_ceil(STRIP) * (filters / WIDTH);
    let slices = (gpu.multiprocessors() / jobs).clamp(1, pixels.div_ceil(GRADIENT_TILE));
    in_slices(gpu, dw, slices, |results| {
        let (images, tiles) = tiles(gpu, shape, x, GRADIENT_TILE)?;
        let arguments = arguments![
            images,
            matrix_map(gpu, dy, pixels, [GRADIENT_TILE, LINE])?,
            tiles,
            results,
            channels as u32,
            filters as u32,
            slices as u32,
        ];
        let kernel = gpu.kernel("conv_hopper_backward_filter")?;
        // SAFETY: as above, and `results` has room for a gradient from each slice.
        unsafe { kernel.launch(grid(jobs * slices), arguments) }
    })
}

fn grid(blocks: usize) -> Grid {
    Grid { shared_bytes: SHARED_BYTES, ..Grid::blocks(blocks) }
}

/// The map of a batch of images, and its `Tiles`.
fn tiles(gpu: &Gpu, shape: Shape, images: View, pixels: usize) -> Result<(Arguments, Arguments)> {
    let Shape { batch, height, width, .. } = shape;
    let (area, rows) = (height * width, height.min(pixels / width) + 2);
    let sizes = [images.len() / (batch * area), width, height, batch];
    let per_tile = pixels.div_ceil(area);
    let map = tensor_map(gpu, images, sizes, [LINE, width, rows, per_tile])?;
    let (count, lines) = ((batch * area).div_ceil(pixels), width * rows * per_tile);
    Ok((map, arguments![width as u32, area as u32, count as u32, lines as u32]))
}
