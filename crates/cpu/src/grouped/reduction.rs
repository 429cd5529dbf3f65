//! From a value per channel to one per group, a vector of groups at a time.
//!
//! Each group is loaded into a *slot* of lanes, as wide as the next power of two. Combining
//! neighbouring lanes halves the slots and merges two vectors, until one lane per group is left. A
//! group that exceeds a vector is first folded into one. The order of a group's terms depends on
//! the sizes alone, so a row gives the same bits wherever it lies.

use std::array::from_fn;

use crate::simd::{MAX_LANES, Vector, inlined, vectorized};

/// Long sums restart after this many channels, which bounds their rounding error.
const BLOCK: usize = 1024;

pub(super) trait Combine {
    const IDENTITY: f32;

    fn combine<V: Vector>(earlier: V, later: V) -> V;
}

pub(super) struct Sum;

impl Combine for Sum {
    const IDENTITY: f32 = 0.0;

    #[inline(always)]
    fn combine<V: Vector>(earlier: V, later: V) -> V {
        earlier + later
    }
}

pub(super) struct Max;

impl Combine for Max {
    const IDENTITY: f32 = f32::NEG_INFINITY;

    #[inline(always)]
    fn combine<V: Vector>(earlier: V, later: V) -> V {
        V::select(later.beats(earlier), later, earlier)
    }
}

/// How to fill a vector of slots.
struct Load<V: Vector> {
    /// Where a long group's whole vectors start; they reach up to `last`.
    first: u32,
    last: u32,
    used: V::Mask,
}

pub(super) struct Reduction<V: Vector> {
    largest: usize,
    /// Whether the groups have one size and fill their vectors, so that all loads are like the first.
    is_regular: bool,
    /// Where the last of the loads ends.
    reach: usize,
    /// As many for each vector of groups as a slot has lanes.
    loads: Vec<Load<V>>,
    /// Moves the groups of each load to their slots, if it has several.
    shuffles: Vec<V::Shuffle>,
}

impl<V: Vector> Reduction<V> {
    /// For groups that start at `offsets`, whose last element is the end.
    pub(super) fn new(offsets: &[usize], largest: usize) -> Self {
        let (count, slot) = (offsets.len() - 1, largest.next_power_of_two().min(V::LANES));
        let offset = |group: usize| offsets[group.min(count)];
        let (mut loads, mut shuffles) = (Vec::new(), Vec::new());
        for group in (0..count.next_multiple_of(V::LANES)).step_by(V::LANES / slot) {
            let first = offset(group);
            let last = first + (offset(group + 1) - first).saturating_sub(1) / V::LANES * V::LANES;
            let channel = |lane: usize| offset(group + lane / slot).max(last) + lane % slot;
            let used: [f32; MAX_LANES] =
                from_fn(|lane| (channel(lane) < offset(group + lane / slot + 1)).into());
            let used = V::zero().lt(V::load(&used));
            loads.push(Load { first: first as u32, last: last as u32, used });
            if slot < V::LANES {
                shuffles.push(V::shuffle_from(from_fn(|lane| (channel(lane) - last) as u32)));
            }
        }
        let is_regular = offsets[count] == count * largest && count.is_multiple_of(V::LANES);
        let reach = loads.last().map_or(0, |load| load.last as usize + V::LANES);
        Self { largest, is_regular, reach, loads, shuffles }
    }

    pub(super) fn has_long_groups(&self) -> bool {
        self.largest > V::LANES
    }

    #[inline(never)]
    pub(super) fn run<C: Combine>(&self, values: &[f32], results: &mut [f32]) {
        vectorized!(V, {
            match self.largest.next_power_of_two() {
                1 => self.slots::<C, 1>(values, results),
                2 => self.slots::<C, 2>(values, results),
                4 => self.slots::<C, 4>(values, results),
                8 if V::LANES >= 8 => self.slots::<C, 8>(values, results),
                16 if V::LANES >= 16 => self.slots::<C, 16>(values, results),
                _ => self.long_groups::<C>(values, results),
            }
        });
    }

    /// One group or more to a vector.
    #[inline(always)]
    fn slots<C: Combine, const SLOT: usize>(&self, values: &[f32], results: &mut [f32]) {
        let (values, results) = (&values[..self.reach], results.chunks_exact_mut(V::LANES));
        let batches = self.loads.chunks_exact(SLOT).zip(results).enumerate();
        // SAFETY: each start is that of a load. They ascend, and `values` reach the end of the last.
        let read = inlined!(|start: usize| unsafe { V::read(values.as_ptr().add(start)) });
        let to_slots = inlined!(|groups: V, used: V::Mask, shuffles: &[V::Shuffle], at: usize| {
            masked::<V, C>(
                used,
                if SLOT < V::LANES { groups.shuffle(shuffles[at]) } else { groups },
            )
        });
        let step = V::LANES / SLOT * self.largest;
        if !self.is_regular {
            for (batch, (loads, results)) in batches {
                let shuffles =
                    if SLOT < V::LANES { &self.shuffles[batch * SLOT..][..SLOT] } else { &[] };
                let slots = inlined!(|at: usize| {
                    to_slots(read(loads[at].last as usize), loads[at].used, shuffles, at)
                });
                merge::<V, C>(SLOT, slots).store(results);
            }
        } else if self.largest < SLOT {
            let (used, shuffle) = (self.loads[0].used, self.shuffles.first().copied());
            for (batch, (_, results)) in batches {
                let groups = inlined!(|at: usize| read((batch * SLOT + at) * step));
                let slots = inlined!(|at: usize| to_slots(groups(at), used, shuffle.as_slice(), 0));
                merge::<V, C>(SLOT, slots).store(results);
            }
        } else {
            for (batch, (_, results)) in batches {
                let slots = inlined!(|at: usize| read((batch * SLOT + at) * V::LANES));
                merge::<V, C>(SLOT, slots).store(results);
            }
        }
    }

    #[inline(always)]
    fn long_groups<C: Combine>(&self, values: &[f32], results: &mut [f32]) {
        let (values, batches) = (&values[..self.reach], self.loads.chunks_exact(V::LANES));
        for (loads, results) in batches.zip(results.chunks_exact_mut(V::LANES)) {
            // SAFETY: the loads ascend, and `values` reach to the end of the last.
            let group = inlined!(|index: usize| unsafe { folded::<V, C>(&loads[index], values) });
            merge::<V, C>(V::LANES, group).store(results);
        }
    }
}

#[inline(always)]
fn masked<V: Vector, C: Combine>(used: V::Mask, lanes: V) -> V {
    if C::IDENTITY == 0.0 {
        lanes.only(used)
    } else {
        V::select(used, lanes, V::splat(C::IDENTITY))
    }
}

/// A group of any size, reduced to one vector.
///
/// # Safety
/// `values` must reach to the end of the load's last vector.
#[inline(always)]
unsafe fn folded<V: Vector, C: Combine>(load: &Load<V>, values: &[f32]) -> V {
    let (first, last) = (load.first as usize, load.last as usize);
    // SAFETY: no vector starts after `last`.
    let vector = inlined!(|start: usize| unsafe { V::read(values.as_ptr().add(start)) });
    let mut result = masked::<V, C>(load.used, vector(last));
    if last - first > BLOCK {
        return C::combine(result, folded_in_blocks::<V, C>(&values[first..last]));
    }
    let mut start = first;
    while start < last {
        result = C::combine(result, vector(start));
        start += V::LANES;
    }
    result
}

#[cold]
fn folded_in_blocks<V: Vector, C: Combine>(values: &[f32]) -> V {
    vectorized!(V, {
        let mut result = V::splat(C::IDENTITY);
        for block in values.chunks(BLOCK) {
            let mut part = V::splat(C::IDENTITY);
            for lanes in block.chunks_exact(V::LANES) {
                part = C::combine(part, V::load(lanes));
            }
            result = C::combine(result, part);
        }
        result
    })
}

/// Reduces `count` vectors with slots of `count` lanes to one vector.
#[inline(always)]
fn merge<V: Vector, C: Combine>(count: usize, slots: impl Fn(usize) -> V) -> V {
    let join = inlined!(|[even, odd]: [V; 2]| C::combine(even, odd));
    let two = inlined!(|at: usize| join(slots(at).unzip_lanes(slots(at + 1))));
    let four = inlined!(|at: usize| join(two(at).unzip_lanes(two(at + 2))));
    let eight = inlined!(|at: usize| join(four(at).unzip_blocks(four(at + 4))));
    let merged = match count {
        1 => return slots(0),
        2 => two(0),
        4 => four(0),
        8 => eight(0),
        _ => join(eight(0).unzip_blocks(eight(8))),
    };
    // Shuffles within blocks are the cheap ones, but they interleave the groups of their vectors.
    let slots_each = V::LANES / count;
    let lane_of = inlined!(|group: usize| {
        let (vector, slot) = (group / slots_each, group % slots_each);
        let lane = match count {
            2 => slot / 2 * 4 + vector * 2 + slot % 2,
            _ => (vector / 4 * slots_each + slot) * 4 + vector % 4,
        };
        lane as u32
    });
    if slots_each == 1 { merged } else { merged.shuffle(V::shuffle_from(from_fn(lane_of))) }
}
