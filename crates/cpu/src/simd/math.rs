//! Functions of a vector, and sums of a row.

use std::f32::consts::{LN_2, LOG2_E, SQRT_2};

use gsmax_core::Temperature;
use gsmax_core::ops::gsmax::NEGLIGIBLE;

use super::stored::Stored;
use super::{MAX_LANES, Vector};

/// Adding this rounds to a whole number, whose biased exponent then fills the lowest bits.
const ROUNDER: f32 = ((3 << 22) + 127) as f32;

/// `exp(x / T)`, for results up to 2^100. A NaN passes through.
#[derive(Clone, Copy)]
pub(crate) struct Exp {
    pub(crate) temperature: f32,
    pub(crate) inverse_temperature: f32,
    /// `log2(e) / T`.
    pub(crate) factor: f32,
    least_input: f32,
}

impl Exp {
    /// Results level off at `floor`, which keeps them and their products from being subnormal.
    pub(crate) fn new(temperature: Temperature, floor: f32) -> Self {
        let temperature = temperature.get();
        let factor = (std::f64::consts::LOG2_E / f64::from(temperature)) as f32;
        let (inverse_temperature, least_input) = (temperature.recip(), floor.log2() / factor);
        Self { temperature, inverse_temperature, factor, least_input }
    }

    #[inline(always)]
    pub(crate) fn of<V: Vector>(self, x: V) -> V {
        self.precise_for::<V, f32>(x)
    }

    /// With no more precision than results of type `T` can show.
    #[inline(always)]
    pub(crate) fn precise_for<V: Vector, T: Stored>(self, x: V) -> V {
        let (x, factor) = (V::splat(self.least_input).max(x), V::splat(self.factor));
        if size_of::<T>() < 4 { x.rough_exp2_of_product(factor) } else { x.exp2_of_product(factor) }
    }
}

/// [`Vector::exp2_of_product`] from the instructions that every vector has.
#[inline(always)]
pub(super) fn exp2_by_polynomial<V: Vector, const N: usize>(x: V, factor: V, terms: [f32; N]) -> V {
    let (rounder, largest) = (V::splat(ROUNDER), V::splat(101.0) / factor);
    let x = largest.min(x);
    let whole = x.mul_add(factor, rounder);
    polynomial(x.mul_add(factor, rounder - whole), terms) * whole.low_bits_as_exponent()
}

/// `2^x` from -1/2 to 1/2, with the least largest relative error. Exact at 0.
#[expect(clippy::approx_constant, reason = "a fitted coefficient, not ln 2")]
pub(super) const EXP2: [f32; 6] = [1.0, 0.693147, 0.24022242, 0.05550734, 0.00967152, 0.0013264746];

/// The same within 1.1e-4, a fifth of what rounding to `f16` may lose.
pub(super) const ROUGH_EXP2: [f32; 4] = [1.0, 0.693_282_9, 0.24221096, 0.05500893];

/// The natural logarithm of positive normal numbers. A NaN passes through.
#[inline(always)]
pub(crate) fn ln<V: Vector>(x: V) -> V {
    let (exponent, ln_mantissa) = split_ln(x);
    exponent.mul_add(V::splat(LN_2), ln_mantissa)
}

/// The nearest power of two's exponent, and the logarithm of what is left when `x` is divided by it.
#[inline(always)]
pub(crate) fn split_ln<V: Vector>(x: V) -> (V, V) {
    let one = V::splat(1.0);
    let exponent = (x * V::splat(SQRT_2)).exponent();
    let mantissa = x * (V::splat(ROUNDER) - exponent).low_bits_as_exponent();
    // ln m = 2 artanh((m - 1) / (m + 1)), whose series is short for m within a factor √2 of 1.
    let ratio = (mantissa - one) / (mantissa + one);
    let series = polynomial(ratio * ratio, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]);
    (exponent, ratio * series)
}

/// `x Φ(x)`, as `max(x, 0) - |x| Φ(-|x|)`, within 6e-7. A NaN passes through.
#[inline(always)]
pub(crate) fn gelu<V: Vector>(x: V) -> V {
    let distance = x.abs().min(V::splat(FAR));
    V::zero().max(x) - distance * normal_tail(distance)
}

/// The derivative of [`gelu`]. A NaN passes through.
#[inline(always)]
pub(crate) fn gelu_slope<V: Vector>(x: V) -> V {
    let distance = V::splat(FAR).min(x.abs());
    let density = (V::zero() - distance * distance).exp2_of_product(V::splat(0.5 * LOG2_E));
    let below_zero = normal_tail(distance) - distance * V::splat(PEAK_DENSITY) * density;
    V::select(x.lt(V::zero()), below_zero, V::splat(1.0) - below_zero)
}

/// [`gelu`] with a hyperbolic tangent in the place of `Φ`. A NaN passes through.
#[inline(always)]
pub(crate) fn tanh_gelu<V: Vector>(x: V) -> V {
    let distance = x.abs().min(V::splat(FAR));
    V::zero().max(x) - distance * tanh_tail(distance)
}

/// The derivative of [`tanh_gelu`]. A NaN passes through.
#[inline(always)]
pub(crate) fn tanh_gelu_slope<V: Vector>(x: V) -> V {
    let (distance, one) = (V::splat(FAR).min(x.abs()), V::splat(1.0));
    let rate = polynomial(distance * distance, [TANH_TERMS[0], 3.0 * TANH_TERMS[1]]);
    let tail = tanh_tail(distance);
    let below_zero = tail - distance * rate * tail * (one - tail);
    V::select(x.lt(V::zero()), below_zero, one - below_zero)
}

/// The factors of `x` and `x³` inside the tangent, doubled, which makes it a logistic function.
const TANH_TERMS: [f32; 2] = [1.595_769, 1.595_769 * 0.044_715];

#[inline(always)]
fn tanh_tail<V: Vector>(distance: V) -> V {
    let inside = distance * polynomial(distance * distance, TANH_TERMS);
    V::splat(1.0) / (V::splat(1.0) + inside.exp2_of_product(V::splat(LOG2_E)))
}

/// Beyond so many deviations the normal distribution's tail no longer counts.
const FAR: f32 = 6.0;
/// `1 / √(2π)`.
const PEAK_DENSITY: f32 = 0.398_942_3;

/// `Φ(-distance)`. Its logarithm is nearly a parabola, so it takes one exponential and no division.
#[inline(always)]
fn normal_tail<V: Vector>(distance: V) -> V {
    const LOG2_TAIL: [f32; 6] =
        [-1.0, -1.1510005, -0.4595959, -0.052146565, 0.007198686, -0.00048809647];
    polynomial(distance, LOG2_TAIL).exp2_of_product(V::splat(1.0))
}

/// The dot product of two rows.
#[inline(always)]
pub(crate) fn dot<V: Vector>(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = V::zero();
    for (a, b) in a.chunks(V::LANES).zip(b.chunks(V::LANES)) {
        sums = V::load(a).mul_add(V::load(b), sums);
    }
    let mut lanes = [0.0; MAX_LANES];
    sums.store(&mut lanes);
    let quarters: [f32; 4] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 4]) + (lanes[i + 8] + lanes[i + 12]));
    quarters.into_iter().sum()
}

/// The largest magnitude among a vector's lanes, or a NaN if one is.
#[inline(always)]
pub(crate) fn largest_lane<V: Vector>(x: V) -> f32 {
    let mut lanes = [0.0; MAX_LANES];
    x.abs().store(&mut lanes);
    // Without their signs, floats are in the order of their bits, with NaN last.
    f32::from_bits(lanes.into_iter().map(f32::to_bits).fold(0, u32::max))
}

/// The sum of `term` over a row, in enough partial sums for the compiler to vectorise it.
#[inline(always)]
pub(crate) fn sum_of(row: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (runs, rest) = row.as_chunks::<32>();
    let mut sums = [0.0; 32];
    for run in runs {
        sums.iter_mut().zip(run).for_each(|(sum, &x)| *sum += term(x));
    }
    let folded: [f32; 8] =
        std::array::from_fn(|i| (sums[i] + sums[i + 8]) + (sums[i + 16] + sums[i + 24]));
    folded.into_iter().chain(rest.iter().map(|&x| term(x))).sum()
}

/// Zero in place of values so small that products of them would be subnormal, once stored as `T`.
#[inline(always)]
pub(crate) fn without_negligible<V: Vector, T: Stored>(x: V) -> V {
    if T::HOLDS_NEGLIGIBLE { x.only(x.abs().not_lt(V::splat(NEGLIGIBLE))) } else { x }
}

/// The constant coefficient comes first.
#[inline(always)]
pub(super) fn polynomial<V: Vector, const N: usize>(x: V, coefficients: [f32; N]) -> V {
    let mut value = V::splat(coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        value = value.mul_add(x, V::splat(coefficients[power]));
    }
    value
}
