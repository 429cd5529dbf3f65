//! A run of whole groups that repeats along the tensor, with the tables to walk it.

use std::array::from_fn;

use gsmax_core::Groups;

use super::lanes::{Channels, Lanes, Owners};
use super::reduction::{Max, Reduction, Sum};
use crate::simd::Vector;

/// The fewest bytes of input in a tile: enough to pay for setting up its passes, and few enough that memory
/// does not stand idle while it is reduced.
const SHORTEST: usize = 1792;

/// A tile is lengthened to fill its last vectors only up to this many bytes.
const LONGEST: usize = 4096;

/// Whether a tensor has a value for each channel or for each group.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Per {
    Channel,
    Group,
}

pub(crate) struct Tile<V: Vector> {
    /// Where each group starts, then the number of channels.
    offsets: Vec<usize>,
    /// For each vector of channels, the group of its first lane, and from there that of each lane.
    owners: (Vec<usize>, Vec<V::Shuffle>),
    reduction: Reduction<V>,
    spare_lanes: Vec<f32>,
}

impl<V: Vector> Tile<V> {
    /// A tile for whole rows that add up to `total` channels, of `bytes` each.
    pub(super) fn new(groups: &Groups, total: usize, bytes: usize) -> Self {
        let (count, width) = match groups.offsets() {
            Some(_) => (groups.count(), groups.width()),
            None => (1, groups.largest()),
        };
        let fewest = SHORTEST.div_ceil(width * bytes);
        let fills = |len: usize| len.is_multiple_of(V::LANES);
        let mut choices = fewest..=LONGEST / (width * bytes);
        let repeats = (choices.clone().find(|n| fills(n * width) && fills(n * count)))
            .or_else(|| choices.find(|n| fills(n * width)))
            .unwrap_or(fewest)
            .min(total / width);

        let starts = (0..repeats).flat_map(|repeat| {
            groups.ranges().take(count).map(move |group| repeat * width + group.start)
        });
        let offsets: Vec<usize> = starts.chain([repeats * width]).collect();

        let (mut group, last) = (0, repeats * count - 1);
        let owners = (0..repeats * width).step_by(V::LANES).map(|start| {
            let owners = from_fn(|lane| {
                group += usize::from(
                    lane < V::LANES && group < last && offsets[group + 1] == start + lane,
                );
                group
            });
            let first = owners[0];
            (first, V::shuffle_from(owners.map(|group| (group - first) as u32)))
        });
        let lanes = 0..(last + 1).next_multiple_of(V::LANES);
        Self {
            spare_lanes: lanes.map(|lane| (lane > last).into()).collect(),
            owners: owners.collect(),
            reduction: Reduction::new(&offsets, groups.largest()),
            offsets,
        }
    }

    #[inline(always)]
    pub(super) fn len(&self, per: Per) -> usize {
        let groups = self.offsets.len() - 1;
        match per {
            Per::Channel => self.offsets[groups],
            Per::Group => groups,
        }
    }

    /// The length in whole vectors.
    #[inline(always)]
    pub(super) fn room(&self, per: Per) -> usize {
        self.len(per).next_multiple_of(V::LANES)
    }

    /// How many tiles lie within `len` values, whole vectors and all.
    pub(super) fn within(&self, len: usize, per: Per) -> usize {
        (len + self.len(per)).saturating_sub(self.room(per)) / self.len(per)
    }

    /// The length of working space, in which a vector may start at any element.
    #[inline(always)]
    pub(super) fn work_len(&self, per: Per) -> usize {
        self.room(per) + V::LANES
    }

    /// A value per group: 0 for each real one, and 1 in the lanes that fill up the last vector.
    #[inline(always)]
    pub(crate) fn spare_lanes(&self) -> &[f32] {
        &self.spare_lanes
    }

    /// Whether some group exceeds a vector.
    pub(crate) fn has_long_groups(&self) -> bool {
        self.reduction.has_long_groups()
    }

    /// Where each group starts.
    #[inline(always)]
    pub(crate) fn starts(&self) -> impl Iterator<Item = usize> {
        self.offsets[..self.len(Per::Group)].iter().copied()
    }

    /// A pass over the channels.
    #[inline(always)]
    pub(crate) fn channels(&self) -> impl ExactSizeIterator<Item = Channels<'_, V>> {
        let (owners, room) = (self.owners.0.iter().zip(&self.owners.1), self.work_len(Per::Group));
        // SAFETY: `first` is a group, and working space has a vector to spare after the last.
        Lanes::pass(owners.map(move |(&first, lanes)| unsafe { Owners::new(first, lanes, room) }))
    }

    /// A pass over one value per group.
    #[inline(always)]
    pub(crate) fn groups(&self) -> impl Iterator<Item = Lanes<V, ()>> {
        Lanes::pass((0..self.room(Per::Group) / V::LANES).map(drop))
    }

    /// The sum of each group, from and to working space.
    #[inline(always)]
    pub(crate) fn sum(&self, values: &[f32], sums: &mut [f32]) {
        self.reduction.run::<Sum>(values, sums);
    }

    /// The maximum of each group, or a NaN if it has one. Unless some group is long, this is the
    /// first such element.
    #[inline(always)]
    pub(crate) fn max(&self, values: &[f32], maxima: &mut [f32]) {
        self.reduction.run::<Max>(values, maxima);
    }
}
