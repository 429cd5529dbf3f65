//! Takes a kernel through a run of tiles.

use std::array::from_fn;

use super::kernel::{Kernel, Work};
use super::lanes::Sink;
use super::tile::{Per, Tile};
use crate::simd::stored::Stored;
use crate::simd::traffic::end_streams;
use crate::simd::{Vector, vectorized};

/// A kernel with its inputs, from the start of some tile on.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a, V: Vector, T, K, const N: usize> {
    pub(super) kernel: K,
    pub(super) tile: &'a Tile<V>,
    pub(super) inputs: [&'a [T]; N],
}

impl<V: Vector, T: Stored, K: Kernel<N>, const N: usize> Walk<'_, V, T, K, N> {
    #[inline(always)]
    pub(super) fn skip(mut self, tiles: usize) -> Self {
        for (input, per) in self.inputs.iter_mut().zip(K::INPUTS) {
            *input = &input[tiles * self.tile.len(per)..];
        }
        self
    }

    /// Fills `output`, past the caches if it is part of a large one.
    pub(super) fn run(self, output: &mut [T], is_large: bool, mut work: Work) {
        let (tile, len) = (self.tile, self.tile.len(K::OUTPUT));
        let inputs = self.inputs.iter().zip(K::INPUTS);
        let in_place = inputs.fold(tile.within(output.len(), K::OUTPUT), |count, (input, per)| {
            count.min(tile.within(input.len(), per))
        });
        self.tiles(in_place, output, is_large && len == tile.room(K::OUTPUT), &mut work);

        // Whole vectors may not fit at the end of a tensor or task; those tiles use copies.
        let output = &mut output[in_place * len..];
        if !output.is_empty() {
            let (rest, count) = (self.skip(in_place), output.len().div_ceil(len));
            let padded = |values: &[T], per| {
                let mut padded = vec![T::zeroed(); count * tile.room(per)];
                let len = values.len().min(padded.len());
                padded[..len].copy_from_slice(&values[..len]);
                padded
            };
            let inputs: [_; N] = from_fn(|at| padded(rest.inputs[at], K::INPUTS[at]));
            let (inputs, mut whole) = (inputs.each_ref().map(|it| &it[..]), padded(&[], K::OUTPUT));
            Walk { inputs, ..self }.tiles(count, &mut whole, false, &mut work);
            output.copy_from_slice(&whole[..output.len()]);
        }
    }

    /// One tile is finished in the same loop that starts the next. That evens out the reads, the
    /// writes and the arithmetic, which would otherwise wait for each other.
    #[inline(never)]
    fn tiles(self, count: usize, output: &mut [T], streams: bool, work: &mut Work) {
        let Self { kernel, tile, .. } = self;
        vectorized!(V, {
            let [first, second] = &mut work.per_group;
            let work = &mut Work { per_channel: work.per_channel, per_group: [first, second] };
            for index in 0..count {
                let inputs = self.skip(index).inputs;
                if index == 0 || K::OUTPUT == Per::Group {
                    for lanes in tile.channels() {
                        lanes.store(work.per_channel, kernel.start(&lanes, inputs));
                    }
                }
                kernel.reduce(tile, inputs, work);

                let output = &mut output[index * tile.len(K::OUTPUT)..];
                // SAFETY: the streams end below, and tiles that are streamed do not overlap.
                let sink = &mut unsafe { Sink::new::<V>(output, streams) };
                if K::OUTPUT == Per::Group {
                    for lanes in tile.groups() {
                        lanes.emit(sink, lanes.load(work.per_group[0]));
                    }
                } else if index + 1 == count {
                    for lanes in tile.channels() {
                        lanes.emit(sink, kernel.finish(&lanes, inputs, work));
                    }
                } else {
                    self.finish_and_start([inputs, self.skip(index + 1).inputs], sink, work);
                }
            }
            end_streams();
        });
    }

    /// The hot loop. Its slices are cut to size first, so that no check is left inside it.
    #[inline(always)]
    fn finish_and_start(
        self,
        [mut inputs, mut next]: [[&[T]; N]; 2],
        sink: &mut Sink<T>,
        work: &mut Work,
    ) {
        let Self { kernel, tile, .. } = self;
        let (pass, groups) = (tile.channels(), tile.work_len(Per::Group));
        let channels = pass.len() * V::LANES;
        for input in (0..N).filter(|&input| K::INPUTS[input] == Per::Channel) {
            (inputs[input], next[input]) = (&inputs[input][..channels], &next[input][..channels]);
        }
        let [first, second] = &mut work.per_group;
        let per_group = [&mut first[..groups], &mut second[..groups]];
        let work = &mut Work { per_channel: &mut work.per_channel[..channels], per_group };
        let sink = &mut sink.first(channels);
        for lanes in pass {
            lanes.emit(sink, kernel.finish(&lanes, inputs, work));
            lanes.store(work.per_channel, kernel.start(&lanes, next));
        }
    }
}
