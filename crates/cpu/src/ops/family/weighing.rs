//! The kernel that turns logits into weights, `exp(x / T)`, and sums them by group.
//!
//! A softmax usually subtracts each group's maximum first, which takes a pass of its own. Here a
//! group is shifted only if its sum shows the need, so no result depends on its neighbours.

use gsmax_core::Temperature;
use gsmax_core::ops::gsmax::NEGLIGIBLE;

use crate::grouped::{self, Channels, Per, Tile, Work};
use crate::planar::{self, Column};
use crate::simd::math::Exp;
use crate::simd::stored::Stored;
use crate::simd::{Vector, inlined, vectorized};

/// A group with a larger sum is shifted, which keeps the inverse of its square a normal number.
const LARGEST_SUM: f32 = 5e11;

/// So is a group with a smaller sum, unless it has the ground state's weight of 1 to stand on.
pub(super) const SMALLEST_SUM: f32 = 1.0 / (1 << 30) as f32;

/// What the weights of each group in a vector come to.
#[derive(Clone, Copy)]
pub(crate) struct Totals<V> {
    /// What was taken from the logits.
    pub shift: V,
    /// The ground state's weight, if the formula has one.
    pub ground: V,
    /// Of the other weights.
    pub sum: V,
}

/// What a member makes of the weights. With two inputs, the second is `dy`, which is per group.
pub(crate) trait Formula<const N: usize>: Copy + Sync {
    const OUTPUT: Per;
    const HAS_GROUND: bool;
    /// A logarithm near 0 shows the error of the weights in full, whatever its dtype.
    const IS_LOGARITHM: bool = false;
    /// Weights level off here, so that no product is subnormal. Over any sum, it is negligible.
    const LEAST_WEIGHT: f32 =
        NEGLIGIBLE / 2.0 * if Self::HAS_GROUND { 1.0 } else { SMALLEST_SUM / 2.0 };

    /// The result for each group, or else what [`element`](Self::element) needs of the group.
    fn summary<V: Vector, T: Stored>(exp: Exp, totals: Totals<V>, dy: V) -> [V; 2];

    /// The result for each channel.
    #[inline(always)]
    fn element<V: Vector, T: Stored>(_exp: Exp, _x: V, _weight: V, [result, _]: [V; 2]) -> V {
        result
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Weighing<F, const N: usize> {
    exp: Exp,
    _formula: F,
}

impl<F: Formula<N>, const N: usize> Weighing<F, N> {
    pub(crate) fn new(formula: F, temperature: Temperature) -> Self {
        Self { exp: Exp::new(temperature, F::LEAST_WEIGHT), _formula: formula }
    }

    #[inline(always)]
    fn weight<V: Vector, T: Stored>(self, x: V) -> V {
        if F::IS_LOGARITHM { self.exp.of(x) } else { self.exp.precise_for::<V, T>(x) }
    }

    #[inline(always)]
    fn shifted_weight<V: Vector, T: Stored>(self, x: V, shift: V) -> V {
        // The shift is kept finite, so that a group of nothing but `-inf` does not turn NaN.
        self.weight::<V, T>(x - V::splat(f32::MIN).max(shift))
    }

    /// True for a NaN, too.
    #[inline(always)]
    fn needs_shift<V: Vector>(sum: V) -> V::Mask {
        let is_large = sum.not_lt(V::splat(LARGEST_SUM));
        if F::HAS_GROUND { is_large } else { is_large | sum.lt(V::splat(SMALLEST_SUM)) }
    }

    #[inline(always)]
    fn summary<V: Vector, T: Stored>(self, shift: Option<V>, sum: V, dy: V) -> [V; 2] {
        let (shift, ground) = match shift {
            Some(shift) => (shift, self.weight::<V, T>(V::zero() - shift)),
            None => (V::zero(), V::splat(1.0)),
        };
        F::summary::<V, T>(self.exp, Totals { shift, ground, sum }, dy)
    }

    /// Weighs a tile again, with a shift for the groups that need one.
    #[inline(never)]
    fn reduce_shifted<V: Vector, T: Stored>(
        self,
        tile: &Tile<V>,
        inputs: [&[T]; N],
        work: &mut Work,
    ) {
        let Work { per_channel: weights, per_group: [sums, shifts] } = work;
        vectorized!(V, {
            tile.sum(weights, sums);
            for lanes in tile.channels() {
                lanes.store(weights, lanes.load(inputs[0]));
            }
            tile.max(weights, shifts);
            for lanes in tile.groups() {
                lanes.store(shifts, lanes.load(shifts).only(Self::needs_shift(lanes.load(sums))));
            }
            for lanes in tile.channels() {
                let weight = self.shifted_weight::<V, T>(lanes.load(weights), lanes.spread(shifts));
                lanes.store(weights, weight);
            }
            tile.sum(weights, sums);
            for lanes in tile.groups() {
                let dy = if N == 2 { lanes.load(inputs[N - 1]) } else { V::zero() };
                let [first, second] =
                    self.summary::<V, T>(Some(lanes.load(shifts)), lanes.load(sums), dy);
                lanes.store(sums, first);
                lanes.store(shifts, second);
            }
        });
    }
}

impl<F: Formula<N>, const N: usize> grouped::Kernel<N> for Weighing<F, N> {
    const INPUTS: [Per; N] = {
        let mut inputs = [Per::Group; N];
        inputs[0] = Per::Channel;
        inputs
    };
    const OUTPUT: Per = F::OUTPUT;

    #[inline(always)]
    fn start<V: Vector, T: Stored>(self, lanes: &Channels<V>, inputs: [&[T]; N]) -> V {
        self.weight::<V, T>(lanes.fetch(inputs[0]))
    }

    #[inline(always)]
    fn reduce<V: Vector, T: Stored>(self, tile: &Tile<V>, inputs: [&[T]; N], work: &mut Work) {
        let Work { per_channel: weights, per_group: [sums, seconds] } = work;
        tile.sum(weights, sums);
        // If neither of these needs a shift, no group does.
        let (mut total, mut least) = (V::splat(1.0), V::splat(1.0));
        for lanes in tile.groups() {
            let sum = lanes.load(sums);
            total = total + sum;
            if !F::HAS_GROUND {
                least = least.min(sum + lanes.load(tile.spare_lanes()));
            }
            let dy = if N == 2 { lanes.fetch(inputs[N - 1]) } else { V::zero() };
            let [first, second] = self.summary::<V, T>(None, sum, dy);
            lanes.store(sums, first);
            if F::IS_LOGARITHM {
                lanes.store(seconds, second);
            }
        }
        if V::bits(Self::needs_shift(total) | Self::needs_shift(least)) != 0 {
            self.reduce_shifted(tile, inputs, work);
        }
    }

    #[inline(always)]
    fn finish<V: Vector, T: Stored>(
        self,
        lanes: &Channels<V>,
        inputs: [&[T]; N],
        work: &Work,
    ) -> V {
        let summary = [lanes.spread(work.per_group[0]), lanes.spread(work.per_group[1])];
        F::element::<V, T>(self.exp, lanes.load(inputs[0]), lanes.load(work.per_channel), summary)
    }
}

impl<F: Formula<N>, const N: usize> planar::Kernel<N> for Weighing<F, N> {
    #[inline(always)]
    fn run<V: Vector, T: Stored, const W: usize>(
        self,
        column: Column<V, T, Self, N, W>,
        work: &mut [[[V; W]; 2]],
    ) {
        let dy = if N == 2 { column.load(N - 1, 0) } else { [V::zero(); W] };
        let sums = column.sum(inlined!(|channel: usize, sums: &mut [V; W]| {
            let [x, weights] = &mut work[channel];
            *x = column.load(0, channel);
            for at in 0..W {
                weights[at] = self.weight::<V, T>(x[at]);
                sums[at] = sums[at] + weights[at];
            }
        }));
        let (mut summaries, mut needs_shift) = ([[V::zero(); 2]; W], Self::needs_shift(sums[0]));
        for at in 0..W {
            summaries[at] = self.summary::<V, T>(None, sums[at], dy[at]);
            needs_shift = needs_shift | Self::needs_shift(sums[at]);
        }
        if V::bits(needs_shift) != 0 {
            let mut shifts = work[0][0];
            for at in 0..W {
                for [x, _] in &*work {
                    shifts[at] = x[at].max(shifts[at]);
                }
                shifts[at] = shifts[at].only(Self::needs_shift(sums[at]));
            }
            let sums = column.sum(inlined!(|channel: usize, sums: &mut [V; W]| {
                let [x, weights] = &mut work[channel];
                for at in 0..W {
                    weights[at] = self.shifted_weight::<V, T>(x[at], shifts[at]);
                    sums[at] = sums[at] + weights[at];
                }
            }));
            for at in 0..W {
                summaries[at] = self.summary::<V, T>(Some(shifts[at]), sums[at], dy[at]);
            }
        }
        let planes = if F::OUTPUT == Per::Group { 1 } else { work.len() };
        for (channel, [x, weights]) in work[..planes].iter().enumerate() {
            let element = inlined!(|at: usize| F::element::<V, T>(
                self.exp,
                x[at],
                weights[at],
                summaries[at]
            ));
            column.store(channel, element);
        }
    }
}
