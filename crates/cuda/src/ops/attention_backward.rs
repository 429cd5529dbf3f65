use std::f32::consts::LOG2_E;

use gsmax_core::DType;
use gsmax_core::ops::attention::Backward;

use super::attention::Distances;
use super::prelude::*;

/// The tokens that a block takes, and the size of a `Softmax`, as in `attention_backward.cu`.
const PLAIN_TOKENS: usize = 4;
const TILED_TOKENS: usize = 48;
const SOFTMAX_BYTES: usize = 16;

structs! {
    struct Heads {
        qkv: Address, dy: Address, dqkv: Address, softmaxes: Address, starts: Address,
        runs: Divisor, count: Divisor, depth: u32, inverse_root: f32, scale: f32,
        distances: Distances,
    }
    struct Pass { heads: Heads }
}
kernels!(attention_backward: Pass);

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { sequences, heads: count, bias, qkv, dy, dqkv } = op.into_inner();
        let (dtype, depth) = (qkv.dtype(), dy.len() / sequences.tokens() / count);
        let is_aligned = [qkv, dy, dqkv.view()].into_iter().all(layout::is_vector_aligned);
        let may_tile = self.gpu.is_ampere_or_later() && !self.options.plain;
        let (kind, tokens) = match depth {
            32 | 64 if dtype == DType::BF16 && is_aligned && may_tile => {
                (depth.to_string(), TILED_TOKENS)
            }
            _ => ("plain".into(), PLAIN_TOKENS),
        };
        let softmaxes = self.gpu.working_space(sequences.tokens() * count * SOFTMAX_BYTES)?;
        let (runs, starts) = (sequences.longest().div_ceil(tokens), sequences.starts());
        let inverse_root = (depth as f32).sqrt().recip();
        let scale = LOG2_E * inverse_root;
        let heads = fill!(Heads {
            qkv,
            dy,
            dqkv,
            softmaxes,
            starts,
            runs,
            count,
            depth,
            inverse_root,
            scale,
            distances: Distances::new(bias, count, depth)
        });
        for pass in ["softmax", "queries", "keys"] {
            let grid = Grid::blocks(sequences.count() * count * runs);
            // SAFETY: the checks gave the views a row for each token, and each query has a softmax.
            unsafe { self.gpu.launch(format!("{kind}_{pass}_{dtype}"), grid, Pass { heads })? };
        }
        Ok(())
    }
}
