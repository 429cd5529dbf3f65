//! Looks tokens up in a table.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::embedding::Forward;

use crate::backend::Cpu;
use crate::parallel::TASK;
use crate::simd::Vector;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { width, words, places, ids, y } = op.into_inner();
        let (tables, ids) =
            ([words.host::<f32>()?, places.host()?], [ids[0].host::<u32>()?, ids[1].host()?]);
        let tokens = TASK.div_ceil(width);
        self.fill_blocks(y, tokens * width, &|index, y| {
            for (y, token) in y.chunks_mut(width).zip(index * tokens..) {
                let [word, place] = [0, 1].map(|it| {
                    &tables[it][(ids[it][token] as usize * width).min(tables[it].len() - width)..]
                });
                y.iter_mut().zip(word).zip(place).for_each(|((y, word), place)| *y = word + place);
            }
            Ok(())
        })
    }
}
