//! Each member's arithmetic, in both directions.

use std::f32::consts::{LN_2, LOG2_E};

use gsmax_core::ops::gsmax::NEGLIGIBLE;

use super::summing;
use super::weighing::{Formula, SMALLEST_SUM, Totals};
use crate::grouped::Per;
use crate::simd::Vector;
use crate::simd::math::{Exp, ln, split_ln, without_negligible};
use crate::simd::stored::Stored;

/// Zero in place of a chance that is negligible.
#[inline(always)]
fn chance<V: Vector, T: Stored>(chance: V) -> V {
    if T::HOLDS_NEGLIGIBLE { chance.only(chance.not_lt(V::splat(NEGLIGIBLE))) } else { chance }
}

/// Zero in place of a weight that has levelled off, which a large gradient could bring to light.
#[inline(always)]
fn unless_least<V: Vector>(weight: V, least: f32) -> V {
    weight.only(weight.not_lt(V::splat(2.0 * least)))
}

#[derive(Clone, Copy)]
pub(crate) struct Gsmax;

impl Formula<1> for Gsmax {
    const OUTPUT: Per = Per::Channel;
    const HAS_GROUND: bool = true;

    #[inline(always)]
    fn summary<V: Vector, T: Stored>(_: Exp, totals: Totals<V>, _: V) -> [V; 2] {
        [V::splat(1.0) / (totals.ground + totals.sum); 2]
    }

    #[inline(always)]
    fn element<V: Vector, T: Stored>(_: Exp, _: V, weight: V, [factor, _]: [V; 2]) -> V {
        chance::<V, T>(weight * factor)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct GsmaxGradient;

impl summing::Formula for GsmaxGradient {
    #[inline(always)]
    fn term<V: Vector>(y: V, dy: V) -> V {
        y * dy
    }

    #[inline(always)]
    fn chance<V: Vector, T: Stored>(y: V) -> V {
        y
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LogGsmax;

impl Formula<1> for LogGsmax {
    const OUTPUT: Per = Per::Channel;
    const HAS_GROUND: bool = true;
    const IS_LOGARITHM: bool = true;

    /// The logarithm of the total, as a logit near the largest and a small rest. In one number, its
    /// rounding would swamp the result for a logit that is nearly certain.
    #[inline(always)]
    fn summary<V: Vector, T: Stored>(exp: Exp, totals: Totals<V>, _: V) -> [V; 2] {
        let (exponent, ln_mantissa) = split_ln(totals.ground + totals.sum);
        let anchor = exponent.mul_add(V::splat(exp.temperature * LN_2), totals.shift);
        let left_over = (totals.shift - anchor).mul_add(V::splat(exp.factor), exponent);
        [anchor, left_over.mul_add(V::splat(LN_2), ln_mantissa)]
    }

    #[inline(always)]
    fn element<V: Vector, T: Stored>(exp: Exp, x: V, _: V, [anchor, rest]: [V; 2]) -> V {
        V::zero()
            .min((x - anchor).mul_add(V::splat(exp.inverse_temperature), V::splat(-0.0) - rest))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LogGsmaxGradient;

impl summing::Formula for LogGsmaxGradient {
    #[inline(always)]
    fn term<V: Vector>(_: V, dy: V) -> V {
        dy
    }

    #[inline(always)]
    fn chance<V: Vector, T: Stored>(y: V) -> V {
        const LEAST: f32 = -45.0;
        let chance = V::splat(LEAST).max(y).exp2_of_product(V::splat(LOG2_E));
        chance.only(y.not_lt(V::splat(LEAST)))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ground;

impl Formula<1> for Ground {
    const OUTPUT: Per = Per::Group;
    const HAS_GROUND: bool = true;

    #[inline(always)]
    fn summary<V: Vector, T: Stored>(_: Exp, totals: Totals<V>, _: V) -> [V; 2] {
        [chance::<V, T>(totals.ground / (totals.ground + totals.sum)); 2]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct GroundGradient;

impl Formula<2> for GroundGradient {
    const OUTPUT: Per = Per::Channel;
    const HAS_GROUND: bool = true;

    #[inline(always)]
    fn summary<V: Vector, T: Stored>(exp: Exp, totals: Totals<V>, dy: V) -> [V; 2] {
        let (ground, total) =
            (unless_least(totals.ground, Self::LEAST_WEIGHT), totals.ground + totals.sum);
        [dy * V::splat(-exp.inverse_temperature) * (ground / (total * total)); 2]
    }

    #[inline(always)]
    fn element<V: Vector, T: Stored>(_: Exp, _: V, weight: V, [factor, _]: [V; 2]) -> V {
        without_negligible::<V, T>(unless_least(weight, Self::LEAST_WEIGHT) * factor)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LogOdds;

impl Formula<1> for LogOdds {
    const OUTPUT: Per = Per::Group;
    const HAS_GROUND: bool = false;
    const IS_LOGARITHM: bool = true;

    #[inline(always)]
    fn summary<V: Vector, T: Stored>(exp: Exp, totals: Totals<V>, _: V) -> [V; 2] {
        [ln(totals.sum).mul_add(V::splat(exp.temperature), totals.shift); 2]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LogOddsGradient;

impl Formula<2> for LogOddsGradient {
    const OUTPUT: Per = Per::Channel;
    const HAS_GROUND: bool = false;

    #[inline(always)]
    fn summary<V: Vector, T: Stored>(_: Exp, totals: Totals<V>, dy: V) -> [V; 2] {
        // A sum stays smaller than this only where every weight stands for zero.
        [dy / V::splat(SMALLEST_SUM).max(totals.sum); 2]
    }

    #[inline(always)]
    fn element<V: Vector, T: Stored>(_: Exp, _: V, weight: V, [factor, _]: [V; 2]) -> V {
        without_negligible::<V, T>(unless_least(weight, Self::LEAST_WEIGHT) * factor)
    }
}
