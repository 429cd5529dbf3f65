//! What both directions share: where a head's values lie, and the softmax.

use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_core::{Result, Sequences, Temperature};

use crate::simd::math::Exp;
use crate::simd::{Vector, vectorized};

/// The most queries that are taken at once: the widest panel of any vector.
pub(super) const QUERIES: usize = 64;

pub(super) struct Heads {
    /// The channels of all the heads.
    pub width: usize,
    /// Where each channel lies in a head, and each token in a sequence.
    pub channels: Vec<usize>,
    pub tokens: Vec<usize>,
    pub exp: Exp,
}

impl Heads {
    /// For so many heads, whose queries, keys and values have `len` elements in all.
    pub fn new(sequences: &Sequences, count: usize, len: usize) -> Result<Self> {
        let width = len / sequences.tokens() / 3;
        Ok(Self {
            width,
            channels: offsets(width / count, 1),
            tokens: offsets(sequences.longest(), 3 * width),
            exp: Exp::new(Temperature::new(((width / count) as f32).sqrt())?, NEGLIGIBLE),
        })
    }

    /// Takes each column's maximum from it, exponentiates it, and returns the reciprocal of its sum.
    pub fn exponentiate<V: Vector>(&self, scores: &mut [f32], lanes: usize) -> [f32; QUERIES] {
        // Two vectors at a time hide each other's latency.
        match lanes > V::LANES {
            true => exponentiate::<V, 2>(scores, lanes, self.exp),
            false => exponentiate::<V, 1>(scores, lanes, self.exp),
        }
    }
}

pub(super) fn offsets(count: usize, step: usize) -> Vec<usize> {
    (0..count).map(|at| at * step).collect()
}

fn exponentiate<V: Vector, const N: usize>(
    scores: &mut [f32],
    lanes: usize,
    exp: Exp,
) -> [f32; QUERIES] {
    vectorized!(V, {
        let mut shares = [0.0; QUERIES];
        for first in (0..lanes).step_by(N * V::LANES) {
            let (mut tops, mut sums) = ([V::splat(f32::NEG_INFINITY); N], [V::zero(); N]);
            for row in scores.chunks_exact(lanes) {
                let row = &row[first..][..N * V::LANES];
                for at in 0..N {
                    tops[at] = V::load(&row[at * V::LANES..]).max(tops[at]);
                }
            }
            for row in scores.chunks_exact_mut(lanes) {
                let row = &mut row[first..][..N * V::LANES];
                for at in 0..N {
                    let weights = exp.of(V::load(&row[at * V::LANES..]) - tops[at]);
                    weights.store(&mut row[at * V::LANES..]);
                    sums[at] = sums[at] + weights;
                }
            }
            for at in 0..N {
                (V::splat(1.0) / sums[at]).store(&mut shares[first + at * V::LANES..]);
            }
        }
        shares
    })
}
