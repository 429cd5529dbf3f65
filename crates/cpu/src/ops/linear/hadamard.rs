//! Evens out the channels of both operands, so that 8 bits are enough for them.

use gsmax_core::ops::linear::MIXED_INPUTS;
use gsmax_core::rng::Rng;

use crate::simd::math::{largest_lane, sum_of};
use crate::simd::{MAX_LANES, Vector, vectorized};

/// An input's weights count as no smaller than this share of the mean.
const LEAST_SIZE: f32 = 0.03;

/// For each step of the transform within a vector: each lane's partner, and its own sign in their sum.
const STEPS: [([u32; MAX_LANES], [f32; MAX_LANES]); 4] = {
    let (mut steps, mut at) = ([([0; MAX_LANES], [1.0; MAX_LANES]); 4], 0);
    while at < 4 * MAX_LANES {
        let (step, lane) = (at / MAX_LANES, at % MAX_LANES);
        steps[step].0[lane] = (lane ^ 1 << step) as u32;
        steps[step].1[lane] = if lane & 1 << step == 0 { 1.0 } else { -1.0 };
        at += 1;
    }
    steps
};

/// What each of a layer's `inputs` is multiplied by. Its `weights` are divided by the same.
///
/// A trained layer gives its large inputs small weights. The error of a product grows with the lengths of
/// both rows, and so is least if the two meet half way (Xiao and others, 2023). The signs are random, or
/// the transform would gather a row's mean in one channel.
pub(super) fn factors<V: Vector>(weights: &[f32], inputs: usize) -> Vec<f32> {
    let mut sizes = vec![0.0; inputs.next_multiple_of(MIXED_INPUTS)];
    let squares = &mut sizes[..];
    vectorized!(V, {
        for row in weights.chunks_exact(inputs) {
            let share = sum_of(row, |it| it * it).max(f32::MIN_POSITIVE).recip();
            squares.iter_mut().zip(row).for_each(|(sum, it)| *sum += it * it * share);
        }
    });
    sizes.iter_mut().for_each(|it| *it = it.sqrt());
    let mean = sizes.iter().sum::<f32>() / inputs as f32;
    let factor = |(size, at): (f32, u32)| {
        let sign = if Rng::new(0).bits(at) & 1 == 0 { 1.0 } else { -1.0 };
        sign * (size / mean).max(LEAST_SIZE).sqrt()
    };
    sizes.into_iter().zip(0..).map(factor).collect()
}

/// Multiplies a `row` by the `factors`, and then each block of it by Sylvester's Hadamard matrix. It returns
/// the largest magnitude, which is NaN unless all are finite.
#[inline(always)]
pub(super) fn turn<V: Vector>(row: &[f32], factors: &[f32], turned: &mut [f32]) -> f32 {
    let (whole, rest) = row.as_chunks::<MIXED_INPUTS>();
    let (mut top, mut flaws, mut filled_up) = (V::zero(), V::zero(), None);
    let blocks =
        factors.as_chunks::<MIXED_INPUTS>().0.iter().zip(turned.as_chunks_mut::<MIXED_INPUTS>().0);
    for (number, (factors, turned)) in blocks.enumerate() {
        let values = whole.get(number).unwrap_or_else(|| {
            let rest = if number == whole.len() { rest } else { &[] };
            filled_up.insert(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0.0)))
        });
        let block = transformed::<V>(values, factors);
        for (vector, target) in block.into_iter().zip(turned.chunks_exact_mut(V::LANES)) {
            top = top.max(vector.abs());
            vector.store(target);
        }
        // Every input has a part in every result.
        flaws = block[0].mul_add(V::zero(), flaws);
    }
    largest_lane(top + flaws)
}

#[inline(always)]
fn transformed<V: Vector>(
    values: &[f32; MIXED_INPUTS],
    factors: &[f32; MIXED_INPUTS],
) -> [V; MIXED_INPUTS / 4] {
    let (mut block, count) = ([V::zero(); MIXED_INPUTS / 4], MIXED_INPUTS / V::LANES);
    for at in 0..count {
        block[at] = V::load(&values[at * V::LANES..]) * V::load(&factors[at * V::LANES..]);
        for (partners, signs) in &STEPS[..V::LANES.ilog2() as usize] {
            block[at] =
                block[at].mul_add(V::load(signs), block[at].shuffle(V::shuffle_from(*partners)));
        }
    }
    for step in 0..count.ilog2() {
        for pair in 0..count / 2 {
            let first = pair + (pair >> step << step);
            let (a, b) = (block[first], block[first + (1 << step)]);
            (block[first], block[first + (1 << step)]) = (a + b, a - b);
        }
    }
    block
}
