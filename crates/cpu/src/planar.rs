//! The machinery of the ops whose groups run across planes.
//!
//! The planes of one group of one image make a *slab*. Each lane has one place in it to itself, so
//! nothing moves between lanes, and a kernel takes a *column* of a few vectors at a time.

use std::array::from_fn;
use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use bytemuck::cast_slice_mut;
use gsmax_core::{Groups, Result, View, ViewMut};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::grouped::{self, Per};
use crate::memory::LINE;
use crate::parallel::{self, TASK};
use crate::simd::stored::{Stored, for_dtype, on_host};
use crate::simd::traffic::{PAGE, prefetch_for_later};
use crate::simd::{Vector, inlined, vectorized};

/// The vectors in a full column. Their sums are independent, which hides each other's latency.
const WIDEST: usize = 4;
/// Long planes are shared between threads in strips of this many places or more.
const STRIP: usize = 4096;
/// In a long plane, this many places are fetched ahead.
const LOOKAHEAD: usize = 256;

/// Sums restart after this many planes, which bounds their rounding error.
const BLOCK: usize = 64;

/// An op with `N` inputs. Its working space has two values for every plane.
///
/// A tensor that has a value per group has one plane in each slab.
pub(crate) trait Kernel<const N: usize>: grouped::Kernel<N> {
    fn run<V: Vector, T: Stored, const W: usize>(
        self,
        column: Column<V, T, Self, N, W>,
        work: &mut [[[V; W]; 2]],
    );
}

/// The inputs and the output from the start of a slab on. Threads share it, and write apart.
#[derive(Clone, Copy)]
struct Slab<T, K, const N: usize> {
    inputs: [*const T; N],
    output: *mut T,
    plane: usize,
    planes: usize,
    /// The most planes that any slab has.
    most_planes: usize,
    kernel: K,
}

// SAFETY: it only holds addresses; what uses them proves that no two threads write one place.
unsafe impl<T, K: Sync, const N: usize> Sync for Slab<T, K, N> {}

/// `W` vectors of places in each plane of a slab.
pub(crate) struct Column<V, T, K, const N: usize, const W: usize> {
    /// From the column's first place on.
    slab: Slab<T, K, N>,
    /// Where the lines that are needed soon start, and the step between them for each plane.
    ahead: [usize; 2],
    vector: PhantomData<V>,
}

impl<V: Vector, T: Stored, K: Kernel<N>, const N: usize, const W: usize> Column<V, T, K, N, W> {
    #[inline(always)]
    pub(crate) fn load(&self, input: usize, channel: usize) -> [V; W] {
        let (mut vectors, tensor) = ([V::zero(); W], self.slab.inputs[input]);
        self.ask_ahead(tensor, K::INPUTS[input], channel);
        for (at, vector) in vectors.iter_mut().enumerate() {
            let start = self.locate(K::INPUTS[input], channel, at);
            // SAFETY: a column lies within its slab, and this is one of its planes.
            *vector = T::load(unsafe { slice::from_raw_parts(tensor.add(start), V::LANES) });
        }
        vectors
    }

    #[inline(always)]
    pub(crate) fn store(&self, channel: usize, vector: impl Fn(usize) -> V) {
        self.ask_ahead(self.slab.output, K::OUTPUT, channel);
        for at in 0..W {
            let (packed, start) = (T::repack(vector(at)), self.locate(K::OUTPUT, channel, at));
            // SAFETY: as in `load`, and no other thread has these places.
            let target =
                unsafe { slice::from_raw_parts_mut(self.slab.output.add(start), V::LANES) };
            T::store_packed::<V>(packed, target);
        }
    }

    /// What `add` adds up, when it is called for each plane in turn.
    #[inline(always)]
    pub(crate) fn sum(&self, mut add: impl FnMut(usize, &mut [V; W])) -> [V; W] {
        let (mut totals, mut sums) = ([V::zero(); W], [V::zero(); W]);
        for channel in 0..self.slab.planes {
            add(channel, &mut sums);
            if channel % BLOCK == BLOCK - 1 {
                // As in Kahan's sum, what the total loses in rounding starts the next block.
                for at in 0..W {
                    let total = totals[at] + sums[at];
                    (totals[at], sums[at]) = (total, sums[at] - (total - totals[at]));
                }
            }
        }
        for at in 0..W {
            totals[at] = totals[at] + sums[at];
        }
        totals
    }

    #[inline(always)]
    fn locate(&self, per: Per, channel: usize, at: usize) -> usize {
        assert!(channel < self.slab.planes_of(per));
        channel * self.slab.plane + at * V::LANES
    }

    /// Asks for the lines that a later column needs.
    #[inline(always)]
    fn ask_ahead(&self, tensor: *const T, per: Per, channel: usize) {
        let [first, step] = if per == Per::Group { [LOOKAHEAD, 0] } else { self.ahead };
        for place in (0..W * V::LANES).step_by(LINE / size_of::<T>()) {
            prefetch_for_later(tensor.wrapping_add(first + channel * step + place));
        }
    }
}

impl<V: Vector> Cpu<V> {
    /// Runs a kernel on whole images, in views of one floating-point dtype.
    pub(crate) fn planar_views<const N: usize>(
        &self,
        groups: &Groups,
        plane: usize,
        kernel: impl Kernel<N>,
        inputs: [View; N],
        output: ViewMut,
    ) -> Result<()> {
        for_dtype!(inputs[0].dtype(), T => {
            self.planar(groups, plane, kernel, on_host::<T, N>(inputs)?, output.host()?)
        })
    }

    fn planar<T: Stored, K: Kernel<N>, const N: usize>(
        &self,
        groups: &Groups,
        plane: usize,
        kernel: K,
        inputs: [&[T]; N],
        output: &mut [T],
    ) -> Result<()> {
        let (count, width, per_slab) = (groups.count(), groups.width(), (plane / STRIP).max(1));
        let images = inputs[0].len() / (width * plane);
        let len = |per| images * plane * if per == Per::Group { count } else { width };
        assert!(inputs.map(<[T]>::len) == K::INPUTS.map(len) && output.len() == len(K::OUTPUT));
        let strips = images * count * per_slab;
        let per_task = TASK.div_ceil(width / count * (plane / per_slab));
        let (inputs, output) = (inputs.map(<[T]>::as_ptr), output.as_mut_ptr());
        let whole =
            &Slab { inputs, output, plane, planes: 0, most_planes: groups.largest(), kernel };
        let column = groups.largest() * V::LANES;
        let work_len = column * 2 * if plane < WIDEST * V::LANES { 1 } else { WIDEST };
        let copies_len = if plane < V::LANES { column * (N + 1) } else { 0 };

        parallel::try_for_each((0..strips).into_par_iter().step_by(per_task), &|first| {
            let mut scratch = self.memory.scratch(work_len + copies_len)?;
            let (work, copies) = scratch.split_at_mut(work_len);
            // SAFETY: a vector is plain `f32`s. Scratch is aligned, so none is left over.
            let (work, copies) = (unsafe { work.align_to_mut::<V>() }.1, cast_slice_mut(copies));
            vectorized!(V, {
                for strip in first..strips.min(first + per_task) {
                    let (number, part) = (strip / per_slab, strip % per_slab);
                    let channels = groups.range(number % count);
                    let start = (number / count * width + channels.start) * plane;
                    let slab = Slab { planes: channels.len(), ..whole.skip(start, number * plane) };
                    let end = if part + 1 == per_slab { plane } else { (part + 1) * STRIP };
                    // SAFETY: the slabs tile whole images of the tensors, and strips do not overlap.
                    unsafe {
                        match plane < V::LANES {
                            true => slab.widened(copies, work),
                            false => slab.columns(part * STRIP..end, work),
                        }
                    }
                }
            });
            Ok(())
        })
    }
}

impl<T: Stored, K: Kernel<N>, const N: usize> Slab<T, K, N> {
    /// Moves on by so many values in the tensors that are per channel, and in those per group.
    #[inline(always)]
    fn skip(mut self, per_channel: usize, per_group: usize) -> Self {
        let len = inlined!(|per| if per == Per::Group { per_group } else { per_channel });
        for (input, per) in self.inputs.iter_mut().zip(K::INPUTS) {
            *input = input.wrapping_add(len(per));
        }
        Self { output: self.output.wrapping_add(len(K::OUTPUT)), ..self }
    }

    #[inline(always)]
    fn planes_of(&self, per: Per) -> usize {
        if per == Per::Group { 1 } else { self.planes }
    }

    /// # Safety
    /// The slab must lie within its tensors. `places` must be a vector or more of its own, which no
    /// other thread writes.
    #[inline(always)]
    unsafe fn columns<V: Vector>(self, places: Range<usize>, work: &mut [V]) {
        let mut start = places.start;
        while start + WIDEST * V::LANES <= places.end {
            // SAFETY: these are some of the `places`.
            unsafe { self.column::<V, WIDEST>(start, work) };
            start += WIDEST * V::LANES;
        }
        while start < places.end {
            // SAFETY: a last vector that would overhang steps back, and computes some places twice.
            unsafe { self.column::<V, 1>(start.min(places.end - V::LANES), work) };
            start += V::LANES;
        }
    }

    /// # Safety
    /// As for [`columns`](Self::columns), with the places of `W` vectors from `start`.
    #[inline(always)]
    unsafe fn column<V: Vector, const W: usize>(self, start: usize, work: &mut [V]) {
        let Self { plane, planes, most_planes, .. } = self;
        let (len, page) = (planes * plane, PAGE / size_of::<T>());
        let ahead = if plane < page {
            // Memory is fastest in order, so a later slab is fetched from its start to its end.
            [page.max(most_planes * plane) + start * (planes - 1), W * V::LANES]
        } else if start + LOOKAHEAD < plane {
            [LOOKAHEAD, plane]
        } else {
            [LOOKAHEAD + len - plane, plane]
        };
        let column =
            Column::<V, T, K, N, W> { slab: self.skip(start, start), ahead, vector: PhantomData };
        self.kernel.run(column, &mut work.as_chunks_mut().0.as_chunks_mut().0[..planes]);
    }

    /// Works on copies of planes that are shorter than a vector.
    ///
    /// # Safety
    /// The slab must lie within its tensors, and no other thread may write it.
    #[inline(never)]
    unsafe fn widened<V: Vector>(self, copies: &mut [T], work: &mut [V]) {
        let Self { plane, planes, .. } = self;
        let wide_len = planes * V::LANES;
        let (inputs, output) = copies[..(N + 1) * wide_len].split_at_mut(N * wide_len);
        inputs.fill(T::zeroed());
        for ((wide, input), per) in
            inputs.chunks_exact_mut(wide_len).zip(self.inputs).zip(K::INPUTS)
        {
            // SAFETY: the caller vouches for the slab.
            let input = unsafe { slice::from_raw_parts(input, self.planes_of(per) * plane) };
            for (wide, values) in wide.chunks_exact_mut(V::LANES).zip(input.chunks_exact(plane)) {
                wide[..plane].copy_from_slice(values);
            }
        }
        let inputs = from_fn(|input| inputs[input * wide_len..].as_ptr());
        let wide = Self { inputs, output: output.as_mut_ptr(), plane: V::LANES, ..self };
        // SAFETY: each plane of the copies is one vector.
        vectorized!(V, unsafe { wide.column::<V, 1>(0, work) });
        // SAFETY: the caller vouches for the slab.
        let target =
            unsafe { slice::from_raw_parts_mut(self.output, self.planes_of(K::OUTPUT) * plane) };
        for (values, wide) in target.chunks_exact_mut(plane).zip(output.chunks_exact(V::LANES)) {
            values.copy_from_slice(&wide[..plane]);
        }
    }
}
