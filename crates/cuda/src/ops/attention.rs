use std::f32::consts::LOG2_E;

use gsmax_core::View;
use gsmax_core::ops::attention::Forward;

use super::prelude::*;

/// The queries that a block takes, as in `attention.cu`.
const PLAIN_QUERIES: usize = 4;
const TILED_QUERIES: usize = 96;

structs! {
    pub(super) struct Distances { bias: Address, reach: u32, root: f32 }
    struct Heads {
        qkv: Address, y: Address, starts: Address, runs: Divisor, count: Divisor, depth: u32,
        scale: f32, distances: Distances,
    }
    struct Attend { heads: Heads }
}
kernels!(attention: Attend);

impl Distances {
    pub(super) fn new(bias: Option<View>, heads: usize, depth: usize) -> Self {
        let reach = bias.map_or(0, |it| it.len() / heads / 2);
        fill!(Distances { bias, reach, root: (depth as f32).sqrt() })
    }
}

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, heads, bias, qkv, y, .. } = op.into_inner();
        let (y, dtype) = (y.view(), qkv.dtype());
        let depth = y.len() / sequences.tokens() / heads;
        let is_aligned = [qkv, y].into_iter().all(layout::is_vector_aligned);
        let may_tile = self.gpu.is_ampere_or_later() && !self.options.plain;
        let is_tiled = dtype.size() == 2 && is_aligned && may_tile;
        let (name, queries) = match depth {
            64 if is_tiled && bias.is_some() => (format!("64_biased_{dtype}"), TILED_QUERIES),
            32 | 64 if is_tiled && bias.is_none() => (format!("{depth}_{dtype}"), TILED_QUERIES),
            _ => (format!("plain_{dtype}"), PLAIN_QUERIES),
        };
        let runs = sequences.longest().div_ceil(queries);
        let (starts, scale) = (sequences.starts(), LOG2_E / (depth as f32).sqrt());
        let grid = Grid::blocks(sequences.count() * heads * runs);
        let distances = Distances::new(bias, heads, depth);
        let heads = fill!(Heads { qkv, y, starts, runs, count: heads, depth, scale, distances });
        // SAFETY: the checks gave both views a row for each token of the sequences.
        unsafe { self.gpu.launch(name, grid, Attend { heads }) }
    }
}
