//! One row for each sequence.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::token_pool::{Backward, Forward, Pooling};

use crate::backend::Cpu;
use crate::parallel::TASK;
use crate::simd::{Vector, vectorized};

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

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { sequences, pooling, dy, dx } = op.into_inner();
        let (starts, width) = (sequences.starts().host::<u32>()?, dy.len() / sequences.count());
        let (dy, tokens) = (&*self.input(dy)?, TASK.div_ceil(width));
        self.fill_blocks(dx, tokens * width, &|index, dx| {
            vectorized!(V, {
                for (dx, token) in dx.chunks_mut(width).zip((index * tokens) as u32..) {
                    let own = starts.partition_point(|&start| start <= token) - 1;
                    let count = match pooling {
                        Pooling::First => 1,
                        Pooling::Mean => starts[own + 1] - starts[own],
                    };
                    if token - starts[own] < count {
                        let dy = &dy[own * width..];
                        dx.iter_mut().zip(dy).for_each(|(dx, dy)| *dx = dy / count as f32);
                    } else {
                        dx.fill(0.0);
                    }
                }
            });
            Ok(())
        })
    }
}
