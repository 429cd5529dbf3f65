//! What both directions share: where a head's values lie, and the softmax.

use std::ops::Range;

use gsmax_core::ops::attention::HIDDEN;
use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_core::{Result, Sequences, Temperature, View};

use crate::simd::math::Exp;
use crate::simd::transpose::Strided;
use crate::simd::{Vector, vectorized};

/// The most queries that are taken at once: the widest panel of any vector.
pub(super) const QUERIES: usize = 64;

pub(super) struct Heads<'a> {
    /// The channels of all the heads.
    pub width: usize,
    /// Where each channel lies in a head, and each token in a sequence.
    pub channels: Vec<usize>,
    pub tokens: Vec<usize>,
    pub exp: Exp,
    /// As the op has it, or empty.
    bias: &'a [f32],
}

impl<'a> Heads<'a> {
    /// For so many heads, whose queries, keys and values have `len` elements in all.
    pub fn new(
        sequences: &Sequences,
        count: usize,
        bias: Option<View<'a>>,
        len: usize,
    ) -> Result<Self> {
        let width = len / sequences.tokens() / 3;
        Ok(Self {
            width,
            channels: offsets(width / count, 1),
            tokens: offsets(sequences.longest(), 3 * width),
            exp: Exp::new(Temperature::new(((width / count) as f32).sqrt())?, NEGLIGIBLE),
            bias: bias.map_or(Ok(&[][..]), View::host)?,
        })
    }

    /// The keys of a sequence of this `length` that some `queries` may give any weight. The first is even.
    pub fn keys_for(&self, queries: &Range<usize>, length: usize) -> Range<usize> {
        let each = self.bias.len() * self.channels.len() / self.width;
        let hides_the_rest = |own: &[f32]| own[0].max(own[each - 1]) <= HIDDEN;
        if each > 1 && self.bias.chunks(each).all(hides_the_rest) {
            queries.start.saturating_sub(each / 2) & !1..length.min(queries.end + each / 2)
        } else {
            0..length
        }
    }

    /// Adds any bias of the `head` that starts at this channel, in the `unit` of these `scores`. They have a
    /// row for each of some `keys`, with a lane for each query from the `first` on.
    pub fn add_bias<V: Vector>(
        &self,
        head: usize,
        first: usize,
        keys: &Range<usize>,
        unit: f32,
        scores: &mut [f32],
    ) {
        if self.bias.is_empty() {
            return;
        }
        let (depth, lanes) = (self.channels.len(), scores.len() / keys.len());
        let each = self.bias.len() * depth / self.width;
        let own = &self.bias[head / depth * each..][..each];
        // From the first query's with the last key on, so that each row takes a run of them.
        let of = |at: usize| {
            own[(first + at + each / 2).saturating_sub(keys.end - 1).min(each - 1)] / unit
        };
        let terms: Vec<_> = (0..keys.len() + lanes).map(of).collect();
        vectorized!(V, {
            for (row, terms) in scores.chunks_exact_mut(lanes).rev().zip(terms.windows(lanes)) {
                row.iter_mut().zip(terms).for_each(|(score, term)| *score += term);
            }
        });
    }

    /// Takes each column's maximum from it, exponentiates it, and returns the reciprocal of its sum.
    pub fn exponentiate<V: Vector>(&self, scores: &mut [f32], lanes: usize) -> [f32; QUERIES] {
        // Two vectors at a time hide each other's latency.
        match lanes > V::LANES {
            true => exponentiate::<V, 2>(scores, lanes, self.exp),
            false => exponentiate::<V, 1>(scores, lanes, self.exp),
        }
    }

    /// Scales each lane of a head's `sums` by its share, and writes the first `count` as rows of `y`.
    pub fn write<V: Vector>(&self, sums: &mut [f32], shares: &[f32], count: usize, y: &mut [f32]) {
        let depth = self.channels.len();
        scale_columns::<V>(sums, shares);
        Strided { values: sums, stride: shares.len(), rows: depth, columns: count }
            .transpose::<V>(y, self.width, depth);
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

fn scale_columns<V: Vector>(values: &mut [f32], factors: &[f32]) {
    vectorized!(V, {
        for row in values.chunks_exact_mut(factors.len()) {
            for (part, factors) in
                row.chunks_exact_mut(V::LANES).zip(factors.chunks_exact(V::LANES))
            {
                (V::load(part) * V::load(factors)).store(part);
            }
        }
    });
}
