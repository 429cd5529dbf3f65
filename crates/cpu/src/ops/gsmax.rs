//! GSMax in one pass over memory, with one exponential per element.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::gsmax::{Backward, Forward, NEGLIGIBLE};
use gsmax_core::{Result, Temperature};

use crate::backend::Cpu;
use crate::grouped::{Channels, Kernel, Per, Tile, Work};
use crate::simd::math::{Exp, without_negligible};
use crate::simd::stored::Stored;
use crate::simd::{Vector, vectorized};

/// Up to this `x / T` a group needs no shift. Beyond it, the ground state is lost in rounding.
const LARGEST_UNSHIFTED: f32 = 27.0;

/// A group that needs a shift has a sum above this, which is a little less than `exp(27)`.
pub(super) const SUSPECT_SUM: f32 = 5e11;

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

    /// Only the groups that need a shift get one, so no result depends on its neighbours.
    #[inline(never)]
    fn reduce_shifted<V: Vector, T: Stored>(
        self,
        tile: &Tile<V>,
        x: &[T],
        weights: &mut [f32],
        [factors, shifts]: [&mut [f32]; 2],
    ) {
        vectorized!(V, {
            let (one, limit) = (V::splat(1.0), V::splat(self.largest_unshifted));
            for lanes in tile.channels() {
                lanes.store(weights, lanes.load(x));
            }
            tile.max(weights, shifts);
            for lanes in tile.groups() {
                let max = lanes.load(shifts);
                lanes.store(shifts, max.only(limit.lt(max)));
            }
            for lanes in tile.channels() {
                lanes.store(
                    weights,
                    self.exp.precise_for::<V, T>(lanes.load(weights) - lanes.spread(shifts)),
                );
            }
            tile.sum(weights, factors);
            for lanes in tile.groups() {
                let ground = one.only(!limit.lt(lanes.load(shifts)));
                lanes.store(factors, one / (ground + lanes.load(factors)));
            }
        });
    }
}

impl Kernel<1> for Gsmax {
    const INPUTS: [Per; 1] = [Per::Channel];
    const OUTPUT: Per = Per::Channel;

    #[inline(always)]
    fn start<V: Vector, T: Stored>(self, lanes: &Channels<V>, [x]: [&[T]; 1]) -> V {
        self.exp.precise_for::<V, T>(lanes.fetch(x))
    }

    #[inline(always)]
    fn reduce<V: Vector, T: Stored>(self, tile: &Tile<V>, [x]: [&[T]; 1], work: &mut Work) {
        let Work { per_channel: weights, per_group: [factors, shifts] } = work;
        let (one, mut total) = (V::splat(1.0), V::zero());
        tile.sum(weights, factors);
        for lanes in tile.groups() {
            let sum = lanes.load(factors);
            total = total + sum;
            lanes.store(factors, one / (one + sum));
        }
        if V::bits(!total.lt(V::splat(SUSPECT_SUM))) != 0 {
            self.reduce_shifted(tile, x, weights, [factors, shifts]);
        }
    }

    #[inline(always)]
    fn finish<V: Vector, T: Stored>(self, lanes: &Channels<V>, _: [&[T]; 1], work: &Work) -> V {
        share::<V, T>(lanes.load(work.per_channel), lanes.spread(work.per_group[0]))
    }
}

/// A weight times the inverse of its group's total, or zero if that is negligible.
#[inline(always)]
pub(super) fn share<V: Vector, T: Stored>(weight: V, factor: V) -> V {
    let share = weight * factor;
    if T::HOLDS_NEGLIGIBLE { share.only(share.not_lt(V::splat(NEGLIGIBLE))) } else { share }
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
    fn start<V: Vector, T: Stored>(self, lanes: &Channels<V>, [y, dy]: [&[T]; 2]) -> V {
        lanes.fetch(y) * lanes.fetch(dy)
    }

    #[inline(always)]
    fn reduce<V: Vector, T: Stored>(self, tile: &Tile<V>, _: [&[T]; 2], work: &mut Work) {
        tile.sum(work.per_channel, work.per_group[0]);
    }

    #[inline(always)]
    fn finish<V: Vector, T: Stored>(
        self,
        lanes: &Channels<V>,
        [y, _]: [&[T]; 2],
        work: &Work,
    ) -> V {
        // The compiler makes one instruction of this negation and the product after it.
        let negated = V::splat(-0.0) - lanes.load(work.per_channel);
        let descent = lanes.load(y).mul_add(lanes.spread(work.per_group[0]), negated);
        without_negligible::<V, T>(descent * V::splat(-self.inverse_temperature))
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
