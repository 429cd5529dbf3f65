use gsmax_core::ops::embedding::Forward;

use super::prelude::*;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { width, words, places, ids, y } = op.into_inner();
        let y = y.view();
        let (vectors, threads) = layout::channel_vectors(y.len(), width, y.dtype());
        let [last_word, last_place] = [words, places].map(|table| (table.len() / width - 1) as u32);
        let arguments = arguments![words, places, ids, y, vectors, last_word, last_place];
        let kernel = self.gpu.kernel(&format!("embedding_{}", y.dtype()))?;
        // SAFETY: the checks gave each token two ids, and the kernel keeps them within the tables.
        unsafe { kernel.launch_threads(threads, arguments) }
    }
}
