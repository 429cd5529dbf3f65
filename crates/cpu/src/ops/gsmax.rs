//! GSMax in one pass over memory, with one exponential per element.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::gsmax::{Backward, Forward, NEGLIGIBLE};
use gsmax_core::{Result, Temperature};

use crate::backend::Cpu;
use crate::grouped::{Kernel, Per, Sink, Tile, Work};
use crate::simd::Vector;
use crate::simd::math::{Exp, without_negligible};
use crate::simd::stored::Stored;

/// Up to this `x / T` a group needs no shift. Beyond it, the ground state is lost in rounding.
const LARGEST_UNSHIFTED: f32 = 27.0;

/// So small that it ends as zero, and so large that no share of it is subnormal.
const LEAST_WEIGHT: f32 = NEGLIGIBLE / 2.0;

#[derive(Clone, Copy)]
pub(super) struct Gsmax {
    pub(super) exp: Exp,
    pub(super) largest_unshifted: f32,
}

impl Gsmax {
    pub(super) fn new(temperature: Temperature) -> Self {
        Self {
            exp: Exp::new(temperature, LEAST_WEIGHT),
            largest_unshifted: LARGEST_UNSHIFTED * temperature.get(),
        }
    }
}

impl Kernel<1> for Gsmax {
    const INPUTS: [Per; 1] = [Per::Channel];
    const OUTPUT: Per = Per::Channel;

    #[inline(always)]
    fn run<V: Vector, T: Stored>(self, tile: &Tile<V>, [x]: [&[T]; 1], mut y: Sink<T>, work: Work) {
        let Work { per_channel: weights, per_group: [factors, shifts] } = work;
        let (one, limit) = (V::splat(1.0), V::splat(self.largest_unshifted));

        let mut peak = V::zero();
        for lanes in tile.channels() {
            let x = lanes.fetch(x);
            peak = x.max(peak);
            lanes.store(weights, self.exp.of(x));
        }
        // Only the groups that need a shift get one, so no result depends on its neighbours.
        let needs_shifts = V::bits(limit.lt(peak)) != 0;
        if needs_shifts {
            tile.widen(x, weights);
            tile.max(weights, shifts);
            for lanes in tile.groups() {
                let max = lanes.load(shifts);
                lanes.store(shifts, max.only(limit.lt(max)));
            }
            for lanes in tile.channels() {
                lanes.store(weights, self.exp.of(lanes.load(weights) - lanes.spread(shifts)));
            }
        }

        tile.sum(weights, factors);
        for lanes in tile.groups() {
            let ground = if needs_shifts { one.only(!limit.lt(lanes.load(shifts))) } else { one };
            lanes.store(factors, one / (ground + lanes.load(factors)));
        }
        for lanes in tile.channels() {
            let share = lanes.load(weights) * lanes.spread(factors);
            lanes.emit(&mut y, share.only(!share.lt(V::splat(NEGLIGIBLE))));
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Gradient {
    pub(super) inverse_temperature: f32,
}

impl Gradient {
    pub(super) fn new(temperature: Temperature) -> Self {
        Self { inverse_temperature: temperature.get().recip() }
    }
}

impl Kernel<2> for Gradient {
    const INPUTS: [Per; 2] = [Per::Channel; 2];
    const OUTPUT: Per = Per::Channel;

    #[inline(always)]
    fn run<V: Vector, T: Stored>(
        self,
        tile: &Tile<V>,
        [y, dy]: [&[T]; 2],
        mut dx: Sink<T>,
        work: Work,
    ) {
        let Work { per_channel: products, per_group: [means, _] } = work;
        for lanes in tile.channels() {
            lanes.store(products, lanes.fetch(y) * lanes.fetch(dy));
        }
        tile.sum(products, means);
        for lanes in tile.channels() {
            let scaled = lanes.load(y) * V::splat(self.inverse_temperature);
            lanes
                .emit(&mut dx, without_negligible(scaled * (lanes.load(dy) - lanes.spread(means))));
        }
    }
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, x, y } = op.into_inner();
        self.grouped_views(groups, Gsmax::new(temperature), [x], y)
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, y, dy, dx } = op.into_inner();
        self.grouped_views(groups, Gradient::new(temperature), [y, dy], dx)
    }
}
