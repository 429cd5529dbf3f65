//! One row for each sequence.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::token_pool::{Forward, Pooling};

use crate::backend::Cpu;
use crate::simd::Vector;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, pooling, x, y } = op.into_inner();
        let (starts, width) = (sequences.starts().host::<u32>()?, x.len() / sequences.tokens());
        let x = &*self.input(x)?;
        self.fill_blocks(y, width, &|index, y| {
            let (start, end) = (starts[index] as usize, starts[index + 1] as usize);
            let tokens = if pooling == Pooling::First { 1 } else { end - start };
            y.fill(0.0);
            for row in x[start * width..].chunks(width).take(tokens) {
                y.iter_mut().zip(row).for_each(|(y, x)| *y += x);
            }
            y.iter_mut().for_each(|y| *y /= tokens as f32);
            Ok(())
        })
    }
}
