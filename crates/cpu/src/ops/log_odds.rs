//! The log-odds of each group, shifted by the group's maximum.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::log_odds::{Backward, Forward};
use gsmax_core::{Result, Temperature};

use crate::backend::Cpu;
use crate::grouped::{Channels, Kernel, Per, Tile, Work};
use crate::simd::Vector;
use crate::simd::math::{Exp, ln, without_negligible};
use crate::simd::stored::Stored;

/// Weights level off here, and stand for zero below twice this.
const LEAST_WEIGHT: f32 = 1.0 / (1u128 << 100) as f32;

/// Turns each `x` into `exp((x - max) / T)`, and leaves each group's maximum and sum of those.
#[inline(always)]
fn weigh<V: Vector>(exp: Exp, tile: &Tile<V>, work: &mut Work) {
    let Work { per_channel: weights, per_group: [maxima, sums] } = work;

    tile.max(weights, maxima);
    for lanes in tile.channels() {
        // Kept finite, so that a group of nothing but `-inf` does not turn NaN.
        let shift = V::splat(f32::MIN).max(lanes.spread(maxima));
        lanes.store(weights, exp.of(lanes.load(weights) - shift));
    }
    tile.sum(weights, sums);
}

#[derive(Clone, Copy)]
pub(super) struct LogOdds {
    exp: Exp,
    temperature: f32,
}

impl LogOdds {
    pub(super) fn new(temperature: Temperature) -> Self {
        Self { exp: Exp::new(temperature, LEAST_WEIGHT), temperature: temperature.get() }
    }
}

impl Kernel<1> for LogOdds {
    const INPUTS: [Per; 1] = [Per::Channel];
    const OUTPUT: Per = Per::Group;

    #[inline(always)]
    fn reduce<V: Vector, T: Stored>(self, tile: &Tile<V>, _: [&[T]; 1], work: &mut Work) {
        weigh(self.exp, tile, work);
        let ([maxima, sums], temperature) = (&mut work.per_group, V::splat(self.temperature));
        for lanes in tile.groups() {
            lanes.store(maxima, ln(lanes.load(sums)).mul_add(temperature, lanes.load(maxima)));
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Gradient(Exp);

impl Gradient {
    pub(super) fn new(temperature: Temperature) -> Self {
        Self(Exp::new(temperature, LEAST_WEIGHT))
    }
}

impl Kernel<2> for Gradient {
    const INPUTS: [Per; 2] = [Per::Channel, Per::Group];
    const OUTPUT: Per = Per::Channel;

    #[inline(always)]
    fn reduce<V: Vector, T: Stored>(self, tile: &Tile<V>, [_, dy]: [&[T]; 2], work: &mut Work) {
        weigh(self.0, tile, work);
        let [factors, sums] = &mut work.per_group;
        for lanes in tile.groups() {
            // A sum is below 1 only where every weight stands for zero.
            lanes.store(factors, lanes.fetch(dy) / V::splat(1.0).max(lanes.load(sums)));
        }
    }

    #[inline(always)]
    fn finish<V: Vector, T: Stored>(self, lanes: &Channels<V>, _: [&[T]; 2], work: &Work) -> V {
        let weight = lanes.load(work.per_channel);
        let weight = weight.only(V::splat(2.0 * LEAST_WEIGHT).lt(weight));
        without_negligible::<V, T>(weight * lanes.spread(work.per_group[0]))
    }
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, x, y } = op.into_inner();
        self.grouped_views(groups, LogOdds::new(temperature), [x], y)
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, x, dy, dx } = op.into_inner();
        self.grouped_views(groups, Gradient::new(temperature), [x, dy], dx)
    }
}
