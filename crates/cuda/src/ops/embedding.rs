use gsmax_core::ops::embedding::Forward;

use super::prelude::*;

structs! {
    struct LookUp {
        words: Address, places: Address, word_ids: Address, place_ids: Address, y: Address,
        outputs: ChannelVectors, last_word: u32, last_place: u32,
    }
}
kernels!(embedding: LookUp);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { width, words, places, ids: [word_ids, place_ids], y } = op.into_inner();
        let y = y.view();
        let (outputs, threads) = layout::channel_vectors(y.len(), width, y.dtype());
        let [last_word, last_place] = [words, places].map(|table| table.len() / width - 1);
        let look_up =
            fill!(LookUp { words, places, word_ids, place_ids, y, outputs, last_word, last_place });
        // SAFETY: the checks gave each token two ids, and the kernel keeps them within the tables.
        unsafe { self.gpu.launch_threads(y.dtype(), threads, look_up) }
    }
}
