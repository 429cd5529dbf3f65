//! Walks down the rows of a matrix one vector of channels at a time, so that per-channel values
//! and sums stay in registers.

use std::iter::StepBy;
use std::marker::PhantomData;
use std::ops::Range;

use crate::simd::traffic::prefetch_ahead;
use crate::simd::{MAX_LANES, Vector, vectorized};

/// The length of a block of whole rows: small enough to stay in cache while its columns are
/// walked, and tall enough to make merging the blocks' sums cheap.
pub(crate) fn block_len(channels: usize) -> usize {
    (8192 / channels).clamp(64, 256) * channels
}

/// Up to a vector's worth of neighbouring channels.
#[derive(Clone, Copy)]
pub(crate) struct Column<V> {
    start: usize,
    len: usize,
    vector: PhantomData<V>,
}

#[inline(always)]
pub(crate) fn columns<V: Vector>(channels: usize) -> impl Iterator<Item = Column<V>> {
    (0..channels.div_ceil(V::LANES)).map(move |index| {
        let start = index * V::LANES;
        Column { start, len: V::LANES.min(channels - start), vector: PhantomData }
    })
}

/// Where each row starts among `len` elements.
#[inline(always)]
pub(crate) fn rows(len: usize, channels: usize) -> impl Iterator<Item = usize> + Clone {
    (0..len / channels).map(move |row| row * channels)
}

/// Each column with the starts of a few of its rows, strip after strip. That reads memory nearly in
/// order, which is twice as fast as walking down a whole block.
#[inline(always)]
pub(crate) fn strips<V: Vector>(
    len: usize,
    channels: usize,
    mut visit: impl FnMut(Column<V>, StepBy<Range<usize>>),
) {
    let strip = (512 / channels).max(4) * channels;
    for first in (0..len).step_by(strip) {
        for column in columns::<V>(channels) {
            visit(column, (first..len.min(first + strip)).step_by(channels));
        }
    }
}

impl<V: Vector> Column<V> {
    #[inline(always)]
    fn range(self, row: usize) -> Range<usize> {
        row + self.start..row + self.start + self.len
    }

    /// This column of the row that starts at index `row`.
    #[inline(always)]
    pub(crate) fn load(self, values: &[f32], row: usize) -> V {
        V::load(&values[self.range(row)])
    }

    /// As [`load`](Self::load), for a walk through memory from row to row.
    #[inline(always)]
    pub(crate) fn load_in_turn(self, values: &[f32], row: usize) -> V {
        prefetch_ahead(values.as_ptr().wrapping_add(row + self.start));
        self.load(values, row)
    }

    /// As [`store`](Self::store), for a walk through memory from row to row.
    #[inline(always)]
    pub(crate) fn store_in_turn(self, values: &mut [f32], row: usize, vector: V) {
        prefetch_ahead(values.as_ptr().wrapping_add(row + self.start));
        self.store(values, row, vector);
    }

    #[inline(always)]
    pub(crate) fn store(self, values: &mut [f32], row: usize, vector: V) {
        vector.store(&mut values[self.range(row)]);
    }

    #[inline(always)]
    pub(crate) fn load_bytes(self, bytes: &[u8], row: usize) -> V {
        let bytes = &bytes[self.range(row)];
        if self.len == V::LANES {
            return V::load_bytes(bytes);
        }
        let mut whole = [0; MAX_LANES];
        whole[..self.len].copy_from_slice(bytes);
        V::load_bytes(&whole)
    }

    #[inline(always)]
    pub(crate) fn store_bytes(self, bytes: &mut [u8], row: usize, vector: V) {
        let bytes = &mut bytes[self.range(row)];
        if self.len == V::LANES {
            return vector.store_bytes(bytes);
        }
        let mut whole = [0; MAX_LANES];
        vector.store_bytes(&mut whole);
        bytes.copy_from_slice(&whole[..self.len]);
    }
}

/// The sum of each channel over the rows, in `f64`.
pub(crate) fn totals<V: Vector>(values: &[f32], channels: usize) -> Vec<f64> {
    vectorized!(V, {
        let mut totals = vec![0.0; channels];
        for row in values.chunks_exact(channels) {
            for (total, &value) in totals.iter_mut().zip(row) {
                *total += f64::from(value);
            }
        }
        totals
    })
}

/// Adds up the sums of each channel that several blocks of rows gave, in their order.
pub(crate) fn merge_totals<T: Copy + Into<f64>>(blocks: &[Vec<T>], target: &mut [f32]) {
    let mut totals = vec![0.0; target.len()];
    for block in blocks {
        totals.iter_mut().zip(block).for_each(|(total, &part)| *total += part.into());
    }
    target.iter_mut().zip(totals).for_each(|(target, total)| *target = total as f32);
}
