//! One step of a flat pass over a tile.
//!
//! Each access checks a slice against the end of the whole pass and not against its own, so that the
//! compiler moves the check out of the loop.

use std::marker::PhantomData;

use crate::simd::Vector;
use crate::simd::stored::Stored;
use crate::simd::traffic::{prefetch_ahead, stream};

/// Which group each lane of a vector of channels belongs to.
pub(crate) struct Owners<'a, V: Vector> {
    first: usize,
    /// Counted from `first`.
    lanes: &'a V::Shuffle,
    /// The length of working space for the groups.
    room: usize,
}

impl<'a, V: Vector> Owners<'a, V> {
    /// # Safety
    /// A whole vector from `first` must lie within `room`.
    #[inline(always)]
    pub(super) unsafe fn new(first: usize, lanes: &'a V::Shuffle, room: usize) -> Self {
        Self { first, lanes, room }
    }
}

/// A vector's place in a tile. A vector of channels also knows its [`Owners`].
pub(crate) struct Lanes<V, O> {
    start: usize,
    /// Where the pass ends, which is a whole vector or more after `start`.
    end: usize,
    owners: O,
    vector: PhantomData<V>,
}

pub(crate) type Channels<'a, V> = Lanes<V, Owners<'a, V>>;

impl<V: Vector, O> Lanes<V, O> {
    /// A vector for each of the `owners`.
    #[inline(always)]
    pub(super) fn pass(
        owners: impl ExactSizeIterator<Item = O>,
    ) -> impl ExactSizeIterator<Item = Self> {
        let count = owners.len();
        (0..count).zip(owners).map(move |(index, owners)| Self {
            start: index * V::LANES,
            end: count * V::LANES,
            owners,
            vector: PhantomData,
        })
    }

    #[inline(always)]
    pub(crate) fn load<T: Stored>(&self, values: &[T]) -> V {
        // SAFETY: this vector lies before `end`.
        T::load(unsafe { values[..self.end].get_unchecked(self.start..self.start + V::LANES) })
    }

    #[inline(always)]
    pub(crate) fn store(&self, values: &mut [f32], vector: V) {
        vector.store(self.of(values));
    }

    /// The first load from an input, which also asks for a later tile's.
    #[inline(always)]
    pub(crate) fn fetch<T: Stored>(&self, input: &[T]) -> V {
        prefetch_ahead(input.as_ptr().wrapping_add(self.start));
        self.load(input)
    }

    /// Stores a result. No two calls may be for the same lanes.
    #[inline(always)]
    pub(super) fn emit<T: Stored>(&self, output: &mut Sink<T>, vector: V) {
        let (packed, target) = (T::repack(vector), self.of(output.values));
        if output.streams {
            // SAFETY: the sink is aligned, `start` is whole vectors, and its maker ends the streams.
            unsafe { stream::<V, T>(packed, target) }
        } else {
            prefetch_ahead(target.as_ptr());
            T::store_packed::<V>(packed, target);
        }
    }

    #[inline(always)]
    fn of<'a, T>(&self, values: &'a mut [T]) -> &'a mut [T] {
        // SAFETY: this vector lies before `end`.
        unsafe { values[..self.end].get_unchecked_mut(self.start..self.start + V::LANES) }
    }
}

impl<V: Vector> Channels<'_, V> {
    /// Gives every lane its own group's element of `per_group`.
    #[inline(always)]
    pub(crate) fn spread(&self, per_group: &[f32]) -> V {
        let Owners { first, lanes, room } = self.owners;
        // SAFETY: a whole vector from `first` lies within `room`.
        unsafe { V::read(per_group[..room].as_ptr().add(first)) }.shuffle(*lanes)
    }
}

/// A tile's part of the output.
pub(super) struct Sink<'a, T> {
    values: &'a mut [T],
    streams: bool,
}

impl<'a, T: Stored> Sink<'a, T> {
    /// # Safety
    /// If it `may_stream`, the caller must end the streams before `values` is next accessed.
    #[inline(always)]
    pub(super) unsafe fn new<V: Vector>(values: &'a mut [T], may_stream: bool) -> Self {
        let is_aligned = values.as_ptr().addr().is_multiple_of(size_of::<T::Packed<V>>());
        Self { values, streams: may_stream && is_aligned }
    }

    #[inline(always)]
    pub(super) fn first(&mut self, len: usize) -> Sink<'_, T> {
        Sink { values: &mut self.values[..len], streams: self.streams }
    }
}
