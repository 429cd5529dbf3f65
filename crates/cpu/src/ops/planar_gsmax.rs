//! GSMax across planes. Each lane has a group to itself, so nothing moves between lanes.
//!
//! The planes of one group of one image make a *slab*, which is walked a vector of places at a time.

use std::ops::Range;

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_core::ops::planar_gsmax::{Backward, Forward};
use gsmax_core::{Groups, Result, View, ViewMut};
use rayon::prelude::*;

use super::gsmax::{Gradient, Gsmax};
use crate::backend::Cpu;
use crate::elementwise::TASK;
use crate::simd::math::without_negligible;
use crate::simd::stored::{Stored, for_dtype};
use crate::simd::traffic::prefetch;
use crate::simd::{MAX_LANES, Vector, vectorized};

/// How many values are fetched ahead, over all the planes of a slab.
const LOOKAHEAD: usize = 2048;

/// A vector's worth of places in each plane of a slab.
#[derive(Clone, Copy)]
struct Column {
    start: usize,
    plane: usize,
    planes: usize,
    /// From any of its values to one that is needed soon.
    ahead: usize,
}

/// An op on `N` slabs, with a vector of working space for each plane.
trait Kernel<const N: usize>: Copy + Sync {
    fn run<V: Vector, T: Stored>(
        self,
        column: Column,
        inputs: [&[T]; N],
        output: &mut [T],
        work: &mut [V],
    );
}

impl Column {
    #[inline(always)]
    fn load<V: Vector, T: Stored>(self, slab: &[T], channel: usize) -> V {
        let at = channel * self.plane + self.start;
        if self.plane < V::LANES {
            let mut whole = [T::zeroed(); MAX_LANES];
            whole[..self.plane].copy_from_slice(&slab[at..at + self.plane]);
            return T::load(&whole);
        }
        prefetch(slab.as_ptr().wrapping_add(at + self.ahead));
        T::load(&slab[at..at + V::LANES])
    }

    #[inline(always)]
    fn store<V: Vector, T: Stored>(self, slab: &mut [T], channel: usize, vector: V) {
        let at = channel * self.plane + self.start;
        if self.plane < V::LANES {
            let mut whole = [T::zeroed(); MAX_LANES];
            T::store(vector, &mut whole);
            return slab[at..at + self.plane].copy_from_slice(&whole[..self.plane]);
        }
        prefetch(slab.as_ptr().wrapping_add(at + self.ahead));
        T::store(vector, &mut slab[at..at + V::LANES]);
    }
}

impl Kernel<1> for Gsmax {
    #[inline(always)]
    fn run<V: Vector, T: Stored>(
        self,
        column: Column,
        [x]: [&[T]; 1],
        y: &mut [T],
        work: &mut [V],
    ) {
        let (one, limit, weights) =
            (V::splat(1.0), V::splat(self.largest_unshifted), &mut work[..column.planes]);
        let (mut peak, mut total) = (V::zero(), one);
        for (channel, weight) in weights.iter_mut().enumerate() {
            let x: V = column.load(x, channel);
            (peak, *weight) = (x.max(peak), self.exp.of(x));
            total = total + *weight;
        }
        // Only the lanes that need a shift get one, so no result depends on its neighbours.
        let is_large = limit.lt(peak);
        if V::bits(is_large) != 0 {
            total = one.only(!is_large);
            for (channel, weight) in weights.iter_mut().enumerate() {
                *weight = self.exp.of(column.load::<V, T>(x, channel) - peak.only(is_large));
                total = total + *weight;
            }
        }
        let factor = one / total;
        for (channel, &weight) in weights.iter().enumerate() {
            let share = weight * factor;
            column.store(y, channel, share.only(!share.lt(V::splat(NEGLIGIBLE))));
        }
    }
}

impl Kernel<2> for Gradient {
    #[inline(always)]
    fn run<V: Vector, T: Stored>(
        self,
        column: Column,
        [y, dy]: [&[T]; 2],
        dx: &mut [T],
        work: &mut [V],
    ) {
        let (kept, mut mean) = (&mut work.as_chunks_mut().0[..column.planes], V::zero());
        for (channel, [share, gradient]) in kept.iter_mut().enumerate() {
            (*share, *gradient) = (column.load(y, channel), column.load(dy, channel));
            mean = share.mul_add(*gradient, mean);
        }
        for (channel, &[share, gradient]) in kept.iter().enumerate() {
            let result = share * V::splat(self.inverse_temperature) * (gradient - mean);
            column.store(dx, channel, without_negligible(result));
        }
    }
}

fn run<V: Vector, const N: usize>(
    groups: &Groups,
    plane: usize,
    kernel: impl Kernel<N>,
    inputs: [View; N],
    output: ViewMut,
) -> Result<()> {
    for_dtype!(inputs[0].dtype(), T => {
        let mut slices: [&[T]; N] = [&[]; N];
        for (slice, view) in slices.iter_mut().zip(inputs) {
            *slice = view.host()?;
        }
        tasks(groups, plane, output.host()?).into_par_iter().for_each(|(slabs, start, output)| {
            walk::<V, T, N>(groups, plane, kernel, slabs, slices.map(|it| &it[start..]), output);
        });
    });
    Ok(())
}

/// Runs of whole slabs: their numbers, where they start, and their part of the output.
fn tasks<'a, T>(
    groups: &Groups,
    plane: usize,
    mut output: &'a mut [T],
) -> Vec<(Range<usize>, usize, &'a mut [T])> {
    let (count, width) = (groups.count(), groups.width());
    let (slabs, each) =
        (output.len() / (width * plane) * count, TASK.div_ceil(groups.largest() * plane));
    let start = |slab: usize| (slab / count * width + groups.range(slab % count).start) * plane;
    let task = |first: usize| {
        let end = slabs.min(first + each);
        let part = output.split_off_mut(..start(end) - start(first));
        (first..end, start(first), part.expect("the slabs fill the output"))
    };
    (0..slabs).step_by(each).map(task).collect()
}

fn walk<V: Vector, T: Stored, const N: usize>(
    groups: &Groups,
    plane: usize,
    kernel: impl Kernel<N>,
    slabs: Range<usize>,
    inputs: [&[T]; N],
    output: &mut [T],
) {
    vectorized!(V, {
        let (mut work, mut first) = (vec![V::zero(); N * groups.largest()], 0);
        for slab in slabs {
            let planes = groups.range(slab % groups.count()).len();
            let (len, reach) = (planes * plane, (LOOKAHEAD / planes).max(4 * MAX_LANES));
            let (inputs, output) =
                (inputs.map(|it| &it[first..first + len]), &mut output[first..first + len]);
            for start in (0..plane).step_by(V::LANES) {
                // Past the end of the planes, what is needed next lies in the next slab.
                let ahead =
                    if start + reach < plane { reach } else { len + reach.min(plane) - plane };
                // A last vector that would overhang steps back, and computes some places twice.
                let start = start.min(plane.saturating_sub(V::LANES));
                kernel.run(Column { start, plane, planes, ahead }, inputs, output, &mut work);
            }
            first += len;
        }
    });
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, plane, x, y } = op.into_inner();
        run::<V, 1>(groups, plane, Gsmax::new(temperature), [x], y)
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, plane, y, dy, dx } = op.into_inner();
        run::<V, 2>(groups, plane, Gradient::new(temperature), [y, dy], dx)
    }
}
