//! The kernel of the gradients that start from a saved result, and need one sum of each group.

use gsmax_core::Temperature;

use crate::grouped::{self, Channels, Per, Tile, Work};
use crate::planar::{self, Column};
use crate::simd::math::without_negligible;
use crate::simd::stored::Stored;
use crate::simd::{Vector, inlined};

/// A gradient `dx[i] = (term[i] - chance[i] Σ term[k]) / T`.
pub(crate) trait Formula: Copy + Sync {
    fn term<V: Vector>(y: V, dy: V) -> V;

    /// GSMax's output, from the saved result.
    fn chance<V: Vector, T: Stored>(y: V) -> V;
}

#[derive(Clone, Copy)]
pub(crate) struct Summing<F> {
    inverse_temperature: f32,
    _formula: F,
}

impl<F: Formula> Summing<F> {
    pub(crate) fn new(formula: F, temperature: Temperature) -> Self {
        Self { inverse_temperature: temperature.get().recip(), _formula: formula }
    }

    #[inline(always)]
    fn gradient<V: Vector, T: Stored>(self, y: V, term: V, sum: V) -> V {
        // The compiler makes one instruction of this negation and the product after it.
        let descent = F::chance::<V, T>(y).mul_add(sum, V::splat(-0.0) - term);
        without_negligible::<V, T>(descent * V::splat(-self.inverse_temperature))
    }
}

impl<F: Formula> grouped::Kernel<2> for Summing<F> {
    const INPUTS: [Per; 2] = [Per::Channel; 2];
    const OUTPUT: Per = Per::Channel;

    #[inline(always)]
    fn start<V: Vector, T: Stored>(self, lanes: &Channels<V>, [y, dy]: [&[T]; 2]) -> V {
        F::term(lanes.fetch(y), lanes.fetch(dy))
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
        let (term, sum) = (lanes.load(work.per_channel), lanes.spread(work.per_group[0]));
        self.gradient::<V, T>(lanes.load(y), term, sum)
    }
}

impl<F: Formula> planar::Kernel<2> for Summing<F> {
    #[inline(always)]
    fn run<V: Vector, T: Stored, const W: usize>(
        self,
        column: Column<V, T, Self, 2, W>,
        work: &mut [[[V; W]; 2]],
    ) {
        let sums = column.sum(inlined!(|channel: usize, sums: &mut [V; W]| {
            let ([y, terms], dy) = (&mut work[channel], column.load(1, channel));
            *y = column.load(0, channel);
            for at in 0..W {
                terms[at] = F::term(y[at], dy[at]);
                sums[at] = sums[at] + terms[at];
            }
        }));
        for (channel, [y, terms]) in work.iter().enumerate() {
            let dx = inlined!(|at: usize| self.gradient::<V, T>(y[at], terms[at], sums[at]));
            column.store(channel, dx);
        }
    }
}
