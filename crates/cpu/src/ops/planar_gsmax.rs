//! GSMax across planes.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_core::ops::planar_gsmax::{Backward, Forward};

use super::gsmax::{Gradient, Gsmax, SUSPECT_SUM};
use crate::backend::Cpu;
use crate::planar::{self, Column, Kernel};
use crate::simd::math::without_negligible;
use crate::simd::stored::{Stored, for_dtype, on_host};
use crate::simd::{Vector, inlined};

impl Kernel<1> for Gsmax {
    #[inline(always)]
    fn run<V: Vector, T: Stored, const W: usize>(
        self,
        column: Column<V, T, 1, W>,
        work: &mut [[[V; W]; 1]],
    ) {
        let one = V::splat(1.0);
        let mut totals = [one; W];
        for (channel, [weights]) in work.iter_mut().enumerate() {
            let x = column.load(0, channel);
            for at in 0..W {
                weights[at] = self.exp.of(x[at]);
                totals[at] = totals[at] + weights[at];
            }
        }
        let mut factors = [one; W];
        for (at, mut total) in totals.into_iter().enumerate() {
            if V::bits(total.not_lt(V::splat(SUSPECT_SUM))) != 0 {
                // Only the lanes that need a shift get one, so no result depends on its neighbours.
                let mut peak = V::zero();
                for (channel, [weights]) in work.iter_mut().enumerate() {
                    weights[at] = column.load(0, channel)[at];
                    peak = weights[at].max(peak);
                }
                let is_large = V::splat(self.largest_unshifted).lt(peak);
                total = one.only(!is_large);
                for [weights] in work.iter_mut() {
                    weights[at] = self.exp.of(weights[at] - peak.only(is_large));
                    total = total + weights[at];
                }
            }
            factors[at] = one / total;
        }
        for (channel, [weights]) in work.iter().enumerate() {
            let share = inlined!(|at: usize| {
                let share = weights[at] * factors[at];
                share.only(share.not_lt(V::splat(NEGLIGIBLE)))
            });
            column.store(channel, share);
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
        let (scale, mut means) = (V::splat(self.inverse_temperature), [V::zero(); W]);
        for (channel, [y, dy]) in work.iter_mut().enumerate() {
            (*y, *dy) = (column.load(0, channel), column.load(1, channel));
            for at in 0..W {
                means[at] = y[at].mul_add(dy[at], means[at]);
            }
        }
        for (channel, [y, dy]) in work.iter().enumerate() {
            let dx = inlined!(|at: usize| without_negligible(y[at] * scale * (dy[at] - means[at])));
            column.store(channel, dx);
        }
    }
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, plane, x, y } = op.into_inner();
        let kernel = Gsmax::new(temperature);
        for_dtype!(x.dtype(), T => {
            planar::run::<V, T, 1>(groups, plane, kernel, on_host([x])?, y.host()?);
        });
        Ok(())
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, plane, y, dy, dx } = op.into_inner();
        let kernel = Gradient::new(temperature);
        for_dtype!(y.dtype(), T => {
            planar::run::<V, T, 2>(groups, plane, kernel, on_host([y, dy])?, dx.host()?);
        });
        Ok(())
    }
}
