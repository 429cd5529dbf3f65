//! What an op does with each tile.

use super::lanes::Channels;
use super::tile::{Per, Tile};
use crate::simd::Vector;
use crate::simd::stored::Stored;

/// A kernel's working space for one tile.
pub(crate) struct Work<'a> {
    pub per_channel: &'a mut [f32],
    pub per_group: [&'a mut [f32]; 2],
}

/// An op with `N` inputs, of which the first has a value per channel, in three steps for each tile.
///
/// The inputs are rounded up to whole vectors. Their extra values belong to no group.
pub(crate) trait Kernel<const N: usize>: Copy + Sync {
    const INPUTS: [Per; N];
    const OUTPUT: Per;

    /// What working space first holds for these channels.
    #[inline(always)]
    fn start<V: Vector, T: Stored>(self, lanes: &Channels<V>, inputs: [&[T]; N]) -> V {
        lanes.fetch(inputs[0])
    }

    /// Does all that needs whole groups. An output per group is left in the first of their spaces.
    fn reduce<V: Vector, T: Stored>(self, tile: &Tile<V>, inputs: [&[T]; N], work: &mut Work);

    /// The output of these channels, if it is per channel.
    #[inline(always)]
    fn finish<V: Vector, T: Stored>(self, lanes: &Channels<V>, _: [&[T]; N], work: &Work) -> V {
        lanes.load(work.per_channel)
    }
}
