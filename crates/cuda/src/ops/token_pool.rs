use gsmax_core::ops::token_pool::{Forward, Pooling};

use super::prelude::*;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, pooling, x, y } = op.into_inner();
        let (y, most) = (y.view(), if pooling == Pooling::First { 1 } else { u32::MAX });
        let (vectors, threads) =
            layout::channel_vectors(y.len(), y.len() / sequences.count(), y.dtype());
        let kernel = self.gpu.kernel(&format!("token_pool_{}", y.dtype()))?;
        // SAFETY: the checks gave `x` a row for each token, and `y` one for each sequence.
        unsafe {
            kernel.launch_threads(threads, arguments![x, y, sequences.starts(), vectors, most])
        }
    }
}
