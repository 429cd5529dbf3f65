//! The host's side of `column_sums.cuh`.

use super::conv_slices::in_slices;
use super::prelude::*;

/// The vectors across a block, and the least number of rows that are worth a block of their own.
const LANES: usize = 8;
const SLICE_ROWS: usize = 256;

structs! {
    pub struct ColumnSums { results: Address, slabs: Divisor, rows: u32, columns: u32, slices: u32 }
}

/// Has `launch` sum down the `columns` of a matrix like `terms`, and leaves the totals in `results`.
pub(super) fn sum_columns(
    gpu: &Gpu,
    terms: View,
    columns: usize,
    results: View,
    launch: impl FnOnce(ColumnSums, Grid) -> Result<()>,
) -> Result<()> {
    let rows = terms.len() / columns;
    let slabs = columns.div_ceil(LANES * layout::vector(terms.dtype()));
    let slices = (rows / SLICE_ROWS).min(4 * gpu.multiprocessors() / slabs).max(1);
    in_slices(gpu, results, slices, |results| {
        let sums = fill!(ColumnSums { results, slabs, rows, columns, slices });
        launch(sums, Grid::blocks(slabs * slices))
    })
}
