//! The maximum of each group: its first NaN, or else the first of its largest elements.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::group_max::{Backward, Forward};

use crate::backend::Cpu;
use crate::grouped::{Kernel, Per, Tile, Work};
use crate::simd::Vector;
use crate::simd::stored::Stored;

/// The index of the winner of the group that starts at `start`.
#[inline(always)]
fn winner<V: Vector>(values: &[f32], mut start: usize, maximum: f32) -> usize {
    loop {
        let values = V::load(&values[start..]);
        match V::bits(values.eq(V::splat(maximum)) | values.is_nan()) {
            0 => start += V::LANES,
            lanes => return start + lanes.trailing_zeros() as usize,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct GroupMax;

impl Kernel<1> for GroupMax {
    const INPUTS: [Per; 1] = [Per::Channel];
    const OUTPUT: Per = Per::Group;

    #[inline(always)]
    fn reduce<V: Vector, T: Stored>(self, tile: &Tile<V>, _: [&[T]; 1], work: &mut Work) {
        let Work { per_channel: values, per_group: [maxima, _] } = work;

        tile.max(values, maxima);
        if tile.has_long_groups() {
            // Their maxima may be a later zero or NaN, of the other sign.
            for (maximum, start) in maxima.iter_mut().zip(tile.starts()) {
                *maximum = values[winner::<V>(values, start, *maximum)];
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Gradient;

impl Kernel<2> for Gradient {
    const INPUTS: [Per; 2] = [Per::Channel, Per::Group];
    const OUTPUT: Per = Per::Channel;

    #[inline(always)]
    fn reduce<V: Vector, T: Stored>(self, tile: &Tile<V>, [_, dy]: [&[T]; 2], work: &mut Work) {
        let Work { per_channel: values, per_group: [winners, gradients] } = work;
        tile.max(values, winners);
        // Each maximum gives way to the bits of its index.
        for (maximum, start) in winners.iter_mut().zip(tile.starts()) {
            *maximum = f32::from_bits(winner::<V>(values, start, *maximum) as u32);
        }
        for lanes in tile.groups() {
            lanes.store(gradients, lanes.fetch(dy));
        }
        values.fill(0.0);
        for ((winner, &gradient), _) in winners.iter().zip(&**gradients).zip(tile.starts()) {
            values[winner.to_bits() as usize] = gradient;
        }
    }
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, x, y } = op.into_inner();
        self.grouped_views(groups, GroupMax, [x], y)
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, x, dy, dx } = op.into_inner();
        self.grouped_views(groups, Gradient, [x, dy], dx)
    }
}
