//! Self-attention within each sequence.
//!
//! Each lane holds one query, so the scores come out transposed. That leaves the softmax nothing
//! to do across lanes, and lets both products read the keys and values where they lie.

use std::ops::Range;

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::attention::Forward;
use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_core::{Result, Temperature};

use crate::backend::Cpu;
use crate::product::{Gathered, Mode, Panel, Scattered, Terms, multiply, panels};
use crate::simd::math::Exp;
use crate::simd::{Vector, vectorized};

/// The tokens whose results make a task, whichever sequences they belong to.
const TOKENS: usize = 64;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, heads, qkv, y } = op.into_inner();
        let (starts, qkv) = (sequences.starts().host::<u32>()?, &*self.input(qkv)?);
        let width = qkv.len() / sequences.tokens() / 3;
        let depth = width / heads;
        let offsets = |count, step| (0..count).map(|at| at * step).collect::<Vec<_>>();
        let heads = Heads {
            width,
            channels: offsets(depth, 1),
            tokens: offsets(sequences.longest(), 3 * width),
            exp: Exp::new(Temperature::new((depth as f32).sqrt())?, NEGLIGIBLE),
        };
        // A few sizes serve every batch, so the pool does not fill up with them.
        let room = (2 * depth + sequences.longest()).next_power_of_two() * TOKENS;
        self.fill_blocks(y, TOKENS * width, &|index, y| {
            let mut scratch = self.memory.scratch(room)?;
            let (first, end) = (index * TOKENS, index * TOKENS + y.len() / width);
            let earliest = starts.partition_point(|&start| start as usize <= first) - 1;
            let spans = starts[earliest..].windows(2).map(|it| it[0] as usize..it[1] as usize);
            for span in spans.take_while(|span| span.start < end) {
                let own = span.start.max(first)..span.end.min(end);
                let sequence = &qkv[span.start * 3 * width..span.end * 3 * width];
                let y = &mut y[(own.start - first) * width..];
                heads.attend::<V>(
                    sequence,
                    own.start - span.start..own.end - span.start,
                    &mut scratch,
                    y,
                );
            }
            Ok(())
        })
    }
}

struct Heads {
    width: usize,
    /// Where each channel lies in a head, and each token in a sequence.
    channels: Vec<usize>,
    tokens: Vec<usize>,
    exp: Exp,
}

impl Heads {
    /// Writes the rows of some `queries` of one `sequence`.
    fn attend<V: Vector>(
        &self,
        sequence: &[f32],
        queries: Range<usize>,
        scratch: &mut [f32],
        y: &mut [f32],
    ) {
        let Self { width, ref channels, .. } = *self;
        let (depth, keys) = (channels.len(), &self.tokens[..sequence.len() / (3 * width)]);
        for panel in panels::<V>(queries.len(), Terms::Singles) {
            let (lanes, own) = (panel.width, panel.columns.clone());
            let whole = Panel { columns: 0..lanes, ..panel };
            let rows: Vec<_> = (0..keys.len().max(depth)).map(|row| row * lanes).collect();
            let (turned, scores) = scratch.split_at_mut(depth * lanes);
            let scores = &mut scores[..keys.len() * lanes];
            for head in (0..width).step_by(depth) {
                turned.fill(0.0);
                for (lane, query) in own.clone().enumerate() {
                    let query = &sequence[keys[queries.start + query] + head..][..depth];
                    turned.chunks_exact_mut(lanes).zip(query).for_each(|(row, &q)| row[lane] = q);
                }
                let a = Gathered { values: &sequence[width + head..], rows: keys, terms: channels };
                multiply::<V>(
                    a,
                    &whole,
                    turned,
                    Scattered { values: scores, rows: &rows[..keys.len()] },
                    Mode::Assign,
                );
                // Two vectors at a time hide each other's latency.
                let shares = match lanes > V::LANES {
                    true => exponentiate::<V, 2>(scores, lanes, self.exp),
                    false => exponentiate::<V, 1>(scores, lanes, self.exp),
                };
                let a =
                    Gathered { values: &sequence[2 * width + head..], rows: channels, terms: keys };
                multiply::<V>(
                    a,
                    &whole,
                    scores,
                    Scattered { values: turned, rows: &rows[..depth] },
                    Mode::Assign,
                );
                for (lane, query) in own.clone().enumerate() {
                    let (y, share) = (&mut y[query * width + head..][..depth], shares[lane]);
                    turned.chunks_exact(lanes).zip(y).for_each(|(row, y)| *y = row[lane] * share);
                }
            }
        }
    }
}

/// Takes each column's maximum from it, exponentiates it, and returns the reciprocal of its sum.
fn exponentiate<V: Vector, const N: usize>(
    scores: &mut [f32],
    lanes: usize,
    exp: Exp,
) -> [f32; TOKENS] {
    vectorized!(V, {
        let mut shares = [0.0; TOKENS];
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
