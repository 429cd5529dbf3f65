//! Attention in pairs of 16-bit integers, of which a processor multiplies twice as many as of floats.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use gsmax_core::ops::attention::{MAX_HEAD_WIDTH, ROUNDED_TOP};

use super::heads::{Heads, QUERIES, offsets};
use super::integers::Integers;
use crate::product::{Gathered, Mode, Panel, Scattered, Terms, multiply, panels};
use crate::simd::transpose::Strided;
use crate::simd::{Vector, inlined, vectorized};

/// The scratch that [`attend`] takes for a sequence of this `length`.
pub(super) fn room<V: Vector>(heads: &Heads, length: usize) -> usize {
    Integers::room::<V>(heads, length) + (MAX_HEAD_WIDTH + length + 1) * QUERIES
}

/// Writes the rows of some `queries` of one `sequence`.
pub(super) fn attend<V: Vector>(
    heads: &Heads,
    sequence: &[f32],
    queries: Range<usize>,
    scratch: &mut [f32],
    y: &mut [f32],
) {
    let Heads { width, ref channels, exp, .. } = *heads;
    let (depth, length) = (channels.len(), sequence.len() / (3 * width));
    let (room, scratch) = scratch.split_at_mut(Integers::room::<V>(heads, length));
    let (turned, scores) = scratch.split_at_mut(MAX_HEAD_WIDTH * QUERIES);
    let integers @ Integers { words, .. } = Integers::new::<V>(heads, sequence, room);
    let (tokens, pairs, terms) =
        (offsets(length, words), offsets(length.div_ceil(2), 2 * words), offsets(words, 1));
    let with_rows = |run: Panel| (offsets(length.max(depth), run.width), run);
    let runs: Vec<_> =
        panels::<V>(queries.len(), Terms::Integers).into_iter().map(with_rows).collect();

    for head in (0..width).step_by(depth) {
        let [(all_queries, query_step), (keys, key_step), (values, value_step)] =
            integers.head(head / depth);
        let unit = query_step * key_step * exp.inverse_temperature;
        for (rows, run) in &runs {
            let (lanes, own) = (run.width, &run.columns);
            let (whole, first) = (Panel { columns: 0..lanes, ..*run }, queries.start + own.start);
            let seen = heads.keys_for(&(first..first + own.len()), length);
            Strided {
                values: &all_queries[first * words..],
                stride: words,
                rows: own.len(),
                columns: words,
            }
            .transpose::<V>(turned, lanes, lanes);
            let a = Gathered { values: keys, rows: &tokens[seen.clone()], terms: &terms };
            let c = Scattered { values: scores, rows: &rows[..seen.len()] };
            multiply::<V>(a, &whole, turned, c, Mode::Assign);
            heads.add_bias::<V>(head, first, &seen, unit, &mut scores[..seen.len() * lanes]);

            // The last of an odd number of keys has a partner that gets no weight.
            let paired = &mut scores[..seen.len().next_multiple_of(2) * lanes];
            paired[seen.len() * lanes..].fill(f32::MIN);
            let shares = match lanes / V::LANES {
                1 => weigh::<V, 1>(paired, unit, value_step),
                2 => weigh::<V, 2>(paired, unit, value_step),
                _ => weigh::<V, 4>(paired, unit, value_step),
            };
            let a = Gathered {
                values,
                rows: channels,
                terms: &pairs[seen.start / 2..seen.end.div_ceil(2)],
            };
            multiply::<V>(
                a,
                &whole,
                paired,
                Scattered { values: turned, rows: &rows[..depth] },
                Mode::Assign,
            );
            heads.write::<V>(
                &mut turned[..depth * lanes],
                &shares[..lanes],
                own.len(),
                &mut y[own.start * width + head..],
            );
        }
    }
}

/// Turns rows of `N` vectors of `scores`, in this `unit`, into half as many rows of weights. It returns what
/// each lane's sums are to be multiplied by, if the values have this `step`.
fn weigh<V: Vector, const N: usize>(scores: &mut [f32], unit: f32, step: f32) -> [f32; QUERIES] {
    let lanes = N * V::LANES;
    vectorized!(V, {
        let (mut tops, mut sums) = ([V::splat(f32::MIN); N], [V::zero(); N]);
        for row in scores.chunks_exact(lanes) {
            for at in 0..N {
                tops[at] = V::load(&row[at * V::LANES..]).max(tops[at]);
            }
        }
        let (factor, least) = (V::splat(unit * LOG2_E), V::splat(-20.0 / unit));
        let ones = V::splat(1.0).integer_pairs(V::splat(1.0));
        for pair in 0..scores.len() / (2 * lanes) {
            let (rows, mut weights) = (&scores[2 * pair * lanes..][..2 * lanes], [V::zero(); N]);
            for at in 0..N {
                let weight = inlined!(|row: usize| {
                    let below = V::load(&rows[row * lanes + at * V::LANES..]) - tops[at];
                    least.max(below).rough_exp2_of_product(factor) * V::splat(ROUNDED_TOP)
                });
                weights[at] = weight(0).integer_pairs(weight(1));
                // SAFETY: only a processor that fuses pairs of integers rounds its attention.
                sums[at] = unsafe { weights[at].mul_add_integer_pairs::<true>(ones, sums[at]) };
            }
            let target = &mut scores[pair * lanes..][..lanes];
            for at in 0..N {
                weights[at].store(&mut target[at * V::LANES..]);
            }
        }
        let mut shares = [0.0; QUERIES];
        for at in 0..N {
            // A flaw in the queries or the keys shows in their unit.
            (V::splat(step + 0.0 * unit) / sums[at].integers_as_floats())
                .store(&mut shares[at * V::LANES..]);
        }
        shares
    })
}
