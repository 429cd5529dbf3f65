use gsmax_core::ops::token_pool::{Backward, Forward, Pooling};

use super::prelude::*;

structs! {
    struct Pool { x: Address, y: Address, starts: Address, outputs: ChannelVectors, most: u32 }
    struct Spread { dy: Address, dx: Address, starts: Address, outputs: ChannelVectors, most: u32 }
}
kernels!(token_pool_backward: Spread, token_pool: Pool);

/// How many of a sequence's first tokens count.
fn most_tokens(pooling: Pooling) -> u32 {
    if pooling == Pooling::First { 1 } else { u32::MAX }
}

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, pooling, x, y } = op.into_inner();
        let (y, most) = (y.view(), most_tokens(pooling));
        let (outputs, threads) =
            layout::channel_vectors(y.len(), y.len() / sequences.count(), y.dtype());
        let pool = fill!(Pool { x, y, starts: sequences.starts(), outputs, most });
        // SAFETY: the checks gave `x` a row for each token, and `y` one for each sequence.
        unsafe { self.gpu.launch_threads(y.dtype(), threads, pool) }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { sequences, pooling, dy, dx } = op.into_inner();
        let (outputs, threads) =
            layout::channel_vectors(dy.len(), dy.len() / sequences.count(), dy.dtype());
        let (starts, most) = (sequences.starts(), most_tokens(pooling));
        // SAFETY: the checks gave `dx` a row for each token, and `dy` one for each sequence.
        unsafe {
            self.gpu.launch_threads(
                dy.dtype(),
                threads,
                fill!(Spread { dy, dx, starts, outputs, most }),
            )
        }
    }
}
