//! The machinery of the ops that reduce groups of channels.
//!
//! Groups are tiny and often odd, so a vector per group would waste most lanes. Instead a kernel
//! makes a few flat passes over a [`Tile`] that stays in the first-level cache, with every lane
//! busy. Between passes, a reduction turns channels into one value per group, and a shuffle spreads
//! such values back. Uniform and ragged rows differ only in the tile's tables.

mod kernel;
mod lanes;
mod reduction;
mod tile;
mod walk;

use gsmax_core::{Groups, Result, View, ViewMut};
use rayon::prelude::*;

pub(crate) use self::kernel::{Kernel, Work};
pub(crate) use self::lanes::Channels;
pub(crate) use self::tile::{Per, Tile};
use self::walk::Walk;
use crate::backend::Cpu;
use crate::parallel::{self, TASK};
use crate::simd::Vector;
use crate::simd::stored::{Stored, for_dtype, on_host};
use crate::simd::traffic::STREAMED_FROM;

impl<V: Vector> Cpu<V> {
    /// As [`grouped`](Self::grouped), for views of one floating-point dtype.
    pub(crate) fn grouped_views<const N: usize>(
        &self,
        groups: &Groups,
        kernel: impl Kernel<N>,
        inputs: [View; N],
        output: ViewMut,
    ) -> Result<()> {
        for_dtype!(inputs[0].dtype(), T => {
            self.grouped(groups, kernel, on_host::<T, N>(inputs)?, output.host()?)
        })
    }

    /// Runs a kernel on whole rows.
    pub(crate) fn grouped<T: Stored, const N: usize, K: Kernel<N>>(
        &self,
        groups: &Groups,
        kernel: K,
        inputs: [&[T]; N],
        output: &mut [T],
    ) -> Result<()> {
        let tile = &Tile::<V>::new(groups, inputs[0].len(), size_of::<T>());
        let tiles_per_task = TASK.div_ceil(tile.len(Per::Channel));
        let is_large = size_of_val(output) >= STREAMED_FROM;
        let (per_channel, per_group) = (tile.work_len(Per::Channel), tile.work_len(Per::Group));

        let tasks = output.par_chunks_mut(tiles_per_task * tile.len(K::OUTPUT)).enumerate();

        parallel::try_for_each(tasks, &|(task, output)| {
            let mut scratch = self.memory.scratch(per_channel + 2 * per_group)?;
            let (per_channel, rest) = scratch.split_at_mut(per_channel);
            let work = Work { per_channel, per_group: rest.split_at_mut(per_group).into() };
            Walk { kernel, tile, inputs }.skip(task * tiles_per_task).run(output, is_large, work);
            Ok(())
        })
    }
}
