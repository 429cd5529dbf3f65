//! Turns queries and keys by their places.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::rotate::Forward;

use crate::backend::Cpu;
use crate::parallel::TASK;
use crate::simd::{Vector, vectorized};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, heads, angles, back, qkv, y } = op.into_inner();
        let (starts, angles) = (sequences.starts().host::<u32>()?, angles.host::<f32>()?);
        let width = qkv.len() / sequences.tokens() / 3;
        let (depth, len) = (width / heads, TASK.next_multiple_of(3 * width));
        self.fill_blocks(y, len, &|index, y| {
            y.copy_from_slice(&self.block(qkv, len, index)?);
            for (row, token) in y.chunks_mut(3 * width).zip(index * len / (3 * width)..) {
                let start = starts[starts.partition_point(|&it| it as usize <= token) - 1];
                let angles = &angles[(token - start as usize) * depth..][..depth];
                turn::<V>(&mut row[..2 * width], angles, if back { -1.0 } else { 1.0 });
            }
            Ok(())
        })
    }
}

fn turn<V: Vector>(heads: &mut [f32], angles: &[f32], sign: f32) {
    let (cosines, sines) = angles.split_at(angles.len() / 2);
    vectorized!(V, {
        for head in heads.chunks_exact_mut(angles.len()) {
            let (firsts, seconds) = head.split_at_mut(cosines.len());
            for at in (0..cosines.len()).step_by(V::LANES) {
                let (cosine, sine) =
                    (V::load(&cosines[at..]), V::load(&sines[at..]) * V::splat(sign));
                let (first, second) = (V::load(&firsts[at..]), V::load(&seconds[at..]));
                (first * cosine - second * sine).store(&mut firsts[at..]);
                second.mul_add(cosine, first * sine).store(&mut seconds[at..]);
            }
        }
    });
}
