//! A sequence's queries, keys and values as pairs of 16-bit integers.

use gsmax_core::ops::attention::ROUNDED_TOP;

use super::heads::Heads;
use crate::simd::{Vector, inlined, vectorized};

const TOPS: [f32; 3] = [ROUNDED_TOP, ROUNDED_TOP, (ROUNDED_TOP - 1.0) / 2.0];

/// Each head's queries and keys have two channels in a word, and its values two tokens.
pub(super) struct Integers<'a> {
    /// For each part, one head after another.
    all: &'a [f32],
    /// What each of those is to be multiplied by.
    steps: Vec<f32>,
    /// The words of one query.
    pub words: usize,
}

impl<'a> Integers<'a> {
    /// The scratch that they take for a sequence of this `length`.
    pub fn room<V: Vector>(heads: &Heads, length: usize) -> usize {
        3 * heads.width / heads.channels.len() * length.next_multiple_of(2) * words::<V>(heads)
    }

    /// It reads a part's rows in their order, and twice, while they are in the cache.
    pub fn new<V: Vector>(heads: &Heads, sequence: &[f32], scratch: &'a mut [f32]) -> Self {
        let (width, depth, words) = (heads.width, heads.channels.len(), words::<V>(heads));
        let (length, count) = (sequence.len() / (3 * width), width / depth);
        let (each, mut steps) = (length.next_multiple_of(2) * words, Vec::with_capacity(3 * count));
        for (part, target) in scratch.chunks_exact_mut(count * each).take(3).enumerate() {
            let row = |token: usize| {
                sequence
                    .get((3 * token + part) * width..)
                    .map_or(&[][..], |it| &it[..width.min(it.len())])
            };
            // A head of zeros must leave a bias its meaning.
            steps.extend(
                tops::<V>((0..length).map(row), width, depth).map(|top| (top + 1e-9) / TOPS[part]),
            );
            let scales: Vec<_> = steps[part * count..].iter().map(|it| it.recip()).collect();
            vectorized!(V, {
                for token in (0..length).step_by(if part < 2 { 1 } else { 2 }) {
                    let (own, next) = (row(token), row(token + 1));
                    for (head, &scale) in scales.iter().enumerate() {
                        let (own, target) = (
                            &own[head * depth..][..depth],
                            &mut target[head * each + token * words..],
                        );
                        if part < 2 {
                            pair::<V>(
                                own,
                                own.get(words..).unwrap_or_default(),
                                scale,
                                &mut target[..words],
                            );
                        } else {
                            let next =
                                next.get(head * depth..(head + 1) * depth).unwrap_or_default();
                            pair::<V>(own, next, scale, &mut target[..2 * words]);
                        }
                    }
                }
            });
        }
        Self { all: &scratch[..3 * count * each], steps, words }
    }

    /// The three parts of the head with this number, each with its step.
    pub fn head(&self, number: usize) -> [(&[f32], f32); 3] {
        let (count, each) = (self.steps.len() / 3, self.all.len() / self.steps.len());
        [0, 1, 2]
            .map(|part| part * count + number)
            .map(|at| (&self.all[at * each..][..each], self.steps[at]))
    }
}

fn words<V: Vector>(heads: &Heads) -> usize {
    heads.channels.len().div_ceil(2).next_multiple_of(V::LANES)
}

/// The largest magnitude in each head of some `rows`, or a NaN.
fn tops<'r, V: Vector>(
    rows: impl Iterator<Item = &'r [f32]>,
    width: usize,
    depth: usize,
) -> impl Iterator<Item = f32> {
    let mut bits = vec![0; width];
    let tops = &mut bits[..];
    vectorized!(V, {
        for row in rows {
            // Without their signs, floats are in the order of their bits, with NaN last.
            tops.iter_mut().zip(row).for_each(|(top, it)| *top = it.abs().to_bits().max(*top));
        }
    });
    (0..width)
        .step_by(depth)
        .map(move |head| f32::from_bits(bits[head..][..depth].iter().fold(0, |a, &b| a.max(b))))
}

/// Fills `target` with words of one `low` and one `high` value. Zeros follow their ends.
#[inline(always)]
fn pair<V: Vector>(low: &[f32], high: &[f32], scale: f32, target: &mut [f32]) {
    let scaled =
        inlined!(|row: &[f32], at: usize| V::load(row.get(at * V::LANES..).unwrap_or_default())
            * V::splat(scale));
    for (at, target) in target.chunks_exact_mut(V::LANES).enumerate() {
        scaled(low, at).integer_pairs(scaled(high, at)).store(target);
    }
}
