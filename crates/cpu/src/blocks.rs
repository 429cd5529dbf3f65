//! Shares an output between threads in blocks, each of which a kernel sees as `f32`s.

use gsmax_core::{Result, View, ViewMut};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::convert::Input;
use crate::parallel;
use crate::simd::Vector;
use crate::simd::stored::for_dtype;

impl<V: Vector> Cpu<V> {
    /// Has `fill` write each block of `len` values, given its number, on any thread. Another dtype is
    /// converted while the block is in cache.
    pub(crate) fn fill_blocks(
        &self,
        output: ViewMut,
        len: usize,
        fill: &(dyn Fn(usize, &mut [f32]) -> Result<()> + Sync),
    ) -> Result<()> {
        self.map_blocks(output, len, fill).map(drop)
    }

    /// As [`fill_blocks`](Self::fill_blocks), with what each call returns.
    pub(crate) fn map_blocks<R: Send>(
        &self,
        output: ViewMut,
        len: usize,
        fill: &(dyn Fn(usize, &mut [f32]) -> Result<R> + Sync),
    ) -> Result<Vec<R>> {
        for_dtype!(output.view().dtype(), T => {
            let blocks = output.host::<T>()?.par_chunks_mut(len).enumerate();
            parallel::try_map(blocks, &|(index, block)| fill(index, &mut self.output(block.into())?))
        })
    }

    /// The input that goes with one of those blocks.
    pub(crate) fn block<'a>(&self, input: View<'a>, len: usize, index: usize) -> Result<Input<'a>> {
        self.input(input.slice(index * len..input.len().min((index + 1) * len)))
    }
}
