use gsmax_core::ops::patches::{CENTRE, Forward};

use super::prelude::*;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape, pixels, y } = op.into_inner();
        let y = y.view();
        let (vectors, threads) = layout::channel_vectors(y.len(), shape.width(), y.dtype());
        let [tokens, across, run] =
            [shape.tokens(), shape.across, 3 * shape.patch].map(layout::divisor);
        let arguments =
            arguments![pixels, y, vectors, tokens, across, run, shape.patch as u32, CENTRE];
        let kernel = self.gpu.kernel(&format!("patches_{}", y.dtype()))?;
        // SAFETY: the checks gave both views as many pictures of this shape.
        unsafe { kernel.launch_threads(threads, arguments) }
    }
}
