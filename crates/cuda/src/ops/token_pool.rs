use gsmax_core::ops::token_pool::{Forward, Pooling};

use super::prelude::*;

structs! {
    struct Pool { x: Address, y: Address, starts: Address, outputs: ChannelVectors, most: u32 }
}
kernels!(token_pool: Pool);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, pooling, x, y } = op.into_inner();
        let (y, most) = (y.view(), if pooling == Pooling::First { 1 } else { u32::MAX });
        let (outputs, threads) =
            layout::channel_vectors(y.len(), y.len() / sequences.count(), y.dtype());
        let pool = fill!(Pool { x, y, starts: sequences.starts(), outputs, most });
        // SAFETY: the checks gave `x` a row for each token, and `y` one for each sequence.
        unsafe { self.gpu.launch_threads(y.dtype(), threads, pool) }
    }
}
