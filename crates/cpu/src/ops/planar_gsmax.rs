//! GSMax across planes.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::planar_gsmax::{Backward, Forward};

use super::gsmax::{Gradient, Gsmax, SUSPECT_SUM, share};
use crate::backend::Cpu;
use crate::planar::{Column, Kernel};
use crate::simd::math::without_negligible;
use crate::simd::stored::Stored;
use crate::simd::{Vector, inlined};

impl Gsmax {
    /// Leaves the weight of each `shifted` logit in `work`, and returns their sums.
    #[inline(always)]
    fn weigh<V: Vector, T: Stored, const W: usize>(
        self,
        column: &Column<V, T, 1, W>,
        work: &mut [[[V; W]; 1]],
        shifted: impl Fn(V, usize) -> V,
    ) -> [V; W] {
        column.sum(inlined!(|channel: usize, sums: &mut [V; W]| {
            let (x, [weights]) = (column.load(0, channel), &mut work[channel]);
            for at in 0..W {
                weights[at] = self.exp.precise_for::<V, T>(shifted(x[at], at));
                sums[at] = sums[at] + weights[at];
            }
        }))
    }
}

impl Kernel<1> for Gsmax {
    #[inline(always)]
    fn run<V: Vector, T: Stored, const W: usize>(
        self,
        column: Column<V, T, 1, W>,
        work: &mut [[[V; W]; 1]],
    ) {
        let (one, mut shifts) = (V::splat(1.0), [V::zero(); W]);
        let sums = self.weigh(&column, work, inlined!(|x: V, _| x));
        let (mut factors, mut total) = ([one; W], V::zero());
        for at in 0..W {
            (factors[at], total) = (one / (one + sums[at]), total + sums[at]);
        }
        if V::bits(total.not_lt(V::splat(SUSPECT_SUM))) != 0 {
            // Only the lanes that need a shift get one, so no result depends on its neighbours.
            let limit = V::splat(self.largest_unshifted);
            for channel in 0..work.len() {
                for (shift, x) in shifts.iter_mut().zip(column.load(0, channel)) {
                    *shift = x.only(limit.lt(x)).max(*shift);
                }
            }
            let sums = self.weigh(&column, work, inlined!(|x: V, at: usize| x - shifts[at]));
            for at in 0..W {
                factors[at] = one / (one.only(!limit.lt(shifts[at])) + sums[at]);
            }
        }
        for (channel, [weights]) in work.iter().enumerate() {
            column.store(channel, inlined!(|at: usize| share::<V, T>(weights[at], factors[at])));
        }
    }
}

impl Kernel<2> for Gradient {
    #[inline(always)]
    fn run<V: Vector, T: Stored, const W: usize>(
        self,
        column: Column<V, T, 2, W>,
        work: &mut [[[V; W]; 2]],
    ) {
        let scale = V::splat(self.inverse_temperature);
        let means = column.sum(inlined!(|channel: usize, sums: &mut [V; W]| {
            let [y, dy] = &mut work[channel];
            (*y, *dy) = (column.load(0, channel), column.load(1, channel));
            for at in 0..W {
                sums[at] = y[at].mul_add(dy[at], sums[at]);
            }
        }));
        for (channel, [y, dy]) in work.iter().enumerate() {
            let dx = inlined!(|at: usize| without_negligible::<V, T>(
                y[at] * scale * (dy[at] - means[at])
            ));
            column.store(channel, dx);
        }
    }
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, plane, x, y } = op.into_inner();
        self.planar_views(groups, plane, Gsmax::new(temperature), [x], y)
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, plane, y, dy, dx } = op.into_inner();
        self.planar_views(groups, plane, Gradient::new(temperature), [y, dy], dx)
    }
}
