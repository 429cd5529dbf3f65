//! Attention in pairs of 16-bit integers, of which a processor multiplies twice as many as of floats.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use gsmax_core::ops::attention::ROUNDED_TOP;

use super::heads::{Heads, QUERIES, offsets};
use crate::product::{Gathered, Mode, Panel, Scattered, Terms, multiply, panels};
use crate::simd::math::largest_lane;
use crate::simd::transpose::Strided;
use crate::simd::{Vector, inlined, vectorized};

const TOPS: [f32; 3] = [ROUNDED_TOP, ROUNDED_TOP, (ROUNDED_TOP - 1.0) / 2.0];

/// One head of one sequence. Its queries and keys have two channels in a word, and its values two tokens.
pub(super) struct Rounded<'a> {
    parts: [&'a mut [f32]; 3],
    /// What the integers of each part are to be multiplied by.
    steps: [f32; 3],
    /// Those of one query.
    words: usize,
}

impl Rounded<'_> {
    /// The scratch that it takes for a sequence of this `length`, beside that of the scores and the sums.
    pub fn room<V: Vector>(heads: &Heads, length: usize) -> usize {
        Self::words::<V>(heads) * (3 * (length + 1) + QUERIES)
    }

    fn words<V: Vector>(heads: &Heads) -> usize {
        heads.channels.len().div_ceil(2).next_multiple_of(V::LANES)
    }

    /// Writes the rows of some `queries` of one `sequence`.
    pub fn attend<V: Vector>(
        heads: &Heads,
        sequence: &[f32],
        queries: Range<usize>,
        scratch: &mut [f32],
        y: &mut [f32],
    ) {
        let Heads { width, ref channels, exp, .. } = *heads;
        let (depth, length, words) =
            (channels.len(), sequence.len() / (3 * width), Self::words::<V>(heads));
        let each = (length + 1) * words;
        let (parts, scratch) = scratch.split_at_mut(3 * each);
        let (turned, scratch) = scratch.split_at_mut(words * QUERIES);
        let (sums, scores) = scratch.split_at_mut(depth * QUERIES);
        let parts = parts.get_disjoint_mut([0, 1, 2].map(|at| at * each..(at + 1) * each));
        let mut head = Rounded { parts: parts.expect("they lie apart"), steps: [0.0; 3], words };

        let (tokens, pairs) = (offsets(length, words), offsets(length.div_ceil(2), 2 * words));
        let (terms, with_rows) =
            (offsets(words, 1), |it: Panel| (offsets(length.max(depth), it.width), it));
        let runs: Vec<_> =
            panels::<V>(queries.len(), Terms::Integers).into_iter().map(with_rows).collect();
        for channel in (0..width).step_by(depth) {
            head.round::<V>(&sequence[channel..], width, [length, depth]);
            let unit = head.steps[0] * head.steps[1] * exp.inverse_temperature;
            for (rows, run) in &runs {
                let (lanes, own) = (run.width, &run.columns);
                let (whole, first) =
                    (Panel { columns: 0..lanes, ..*run }, queries.start + own.start);
                let seen = heads.keys_for(&(first..first + own.len()), length);
                Strided {
                    values: &head.parts[0][first * words..],
                    stride: words,
                    rows: own.len(),
                    columns: words,
                }
                .transpose::<V>(turned, lanes, lanes);
                let a =
                    Gathered { values: head.parts[1], rows: &tokens[seen.clone()], terms: &terms };
                multiply::<V>(
                    a,
                    &whole,
                    turned,
                    Scattered { values: scores, rows: &rows[..seen.len()] },
                    Mode::Assign,
                );
                heads.add_bias::<V>(channel, first, &seen, unit, &mut scores[..seen.len() * lanes]);

                // The last of an odd number of keys has a partner that gets no weight.
                let paired = &mut scores[..seen.len().next_multiple_of(2) * lanes];
                paired[seen.len() * lanes..].fill(f32::MIN);
                let shares = match lanes / V::LANES {
                    1 => weigh::<V, 1>(paired, unit, head.steps[2]),
                    2 => weigh::<V, 2>(paired, unit, head.steps[2]),
                    _ => weigh::<V, 4>(paired, unit, head.steps[2]),
                };
                let terms = &pairs[seen.start / 2..seen.end.div_ceil(2)];
                let a = Gathered { values: head.parts[2], rows: channels, terms };
                multiply::<V>(
                    a,
                    &whole,
                    paired,
                    Scattered { values: sums, rows: &rows[..depth] },
                    Mode::Assign,
                );
                let y = &mut y[own.start * width + channel..];
                heads.write::<V>(&mut sums[..depth * lanes], &shares[..lanes], own.len(), y);
            }
        }
    }

    /// Takes the head at the start of `qkv`, whose tokens have three parts of this `width`.
    fn round<V: Vector>(&mut self, qkv: &[f32], width: usize, [length, depth]: [usize; 2]) {
        let words = self.words;
        vectorized!(V, {
            for (part, target) in self.parts.iter_mut().enumerate() {
                let row = inlined!(|token: usize| match token < length {
                    true => &qkv[(3 * token + part) * width..][..depth],
                    false => &[][..],
                });
                let vector =
                    inlined!(|row: &[f32], at: usize| V::load(row.get(at..).unwrap_or_default()));
                let (mut top, mut flaws) = (V::zero(), V::zero());
                for token in 0..length {
                    let mut own = V::zero();
                    for at in (0..depth).step_by(V::LANES) {
                        own = own.max(vector(row(token), at).abs());
                    }
                    (top, flaws) = (top.max(own), flaws + own * V::zero());
                }
                // A head of zeros must leave a bias its meaning.
                self.steps[part] = (largest_lane(top + flaws) + 1e-9) / TOPS[part];
                let scale = V::splat(self.steps[part].recip());
                let pair = inlined!(|a: V, b: V| (a * scale).integer_pairs(b * scale));
                if part < 2 {
                    for (token, target) in target.chunks_exact_mut(words).take(length).enumerate() {
                        for at in (0..words).step_by(V::LANES) {
                            pair(vector(row(token), at), vector(row(token), words + at))
                                .store(&mut target[at..]);
                        }
                    }
                } else {
                    for (token, target) in
                        (0..length).step_by(2).zip(target.chunks_exact_mut(2 * words))
                    {
                        for at in (0..2 * words).step_by(V::LANES) {
                            pair(vector(row(token), at), vector(row(token + 1), at))
                                .store(&mut target[at..]);
                        }
                    }
                }
            }
        });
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
            for at in 0..N {
                let rows = &scores[2 * pair * lanes..][..2 * lanes];
                let weight = inlined!(|row: usize| {
                    let below = V::load(&rows[row * lanes + at * V::LANES..]) - tops[at];
                    least.max(below).rough_exp2_of_product(factor) * V::splat(ROUNDED_TOP)
                });
                let weights = weight(0).integer_pairs(weight(1));
                weights.store(&mut scores[pair * lanes + at * V::LANES..][..V::LANES]);
                // SAFETY: only a processor that fuses pairs of integers rounds its attention.
                sums[at] = unsafe { weights.mul_add_integer_pairs::<true>(ones, sums[at]) };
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
