//! The gradient of attention. A task takes one sequence, since all its queries add to each key.

use std::ops::Range;

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::attention::Backward;
use rayon::prelude::*;

use super::heads::{Heads, QUERIES, offsets};
use crate::backend::Cpu;
use crate::parallel;
use crate::product::{Gathered, Mode, Panel, Scattered, Terms, multiply, panels};
use crate::simd::stored::for_dtype;
use crate::simd::transpose::Strided;
use crate::simd::{Vector, vectorized};

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { sequences, heads, bias, qkv, dy, dqkv } = op.into_inner();
        let heads = Heads::new(sequences, heads, bias, qkv.len())?;
        let (starts, width) = (sequences.starts().host::<u32>()?, heads.width);
        let spans = starts.windows(2).map(|it| it[0] as usize * width..it[1] as usize * width);
        let tasks: Vec<_> = for_dtype!(qkv.dtype(), T => {
            let mut rest = dqkv.host::<T>()?;
            let mut next = |len: usize| rest.split_off_mut(..3 * len).expect("the spans fill it").into();
            spans.map(|span| (next(span.len()), span)).collect()
        });
        parallel::try_for_each(tasks.into_par_iter(), &|(dqkv, span)| {
            let qkv = &*self.input(qkv.slice(3 * span.start..3 * span.end))?;
            let dy = &*self.input(dy.slice(span))?;
            let sequence = Sequence::new::<V>(&heads, qkv, dy);
            let mut scratch = self.memory.scratch(sequence.room())?;
            let mut dqkv = self.output(dqkv)?;
            for head in (0..width).step_by(heads.channels.len()) {
                sequence.differentiate::<V>(head, &mut scratch, &mut dqkv[head..]);
            }
            Ok(())
        })
    }
}

struct Sequence<'a> {
    heads: &'a Heads<'a>,
    qkv: &'a [f32],
    dy: &'a [f32],
    /// Where each token starts in `qkv`.
    tokens: &'a [usize],
    /// Runs of queries, each with where the rows of its scores start.
    runs: Vec<(Panel, Vec<usize>)>,
    /// Runs of a head's channels.
    channels: Vec<Panel>,
    /// Where each query of a run lies in a row of its scores.
    lanes: Vec<usize>,
}

impl<'a> Sequence<'a> {
    fn new<V: Vector>(heads: &'a Heads, qkv: &'a [f32], dy: &'a [f32]) -> Self {
        let (length, depth) = (dy.len() / heads.width, heads.channels.len());
        let with_rows = |run: Panel| {
            let rows = offsets(length, run.width);
            (run, rows)
        };
        Self {
            heads,
            qkv,
            dy,
            tokens: &heads.tokens[..length],
            runs: panels::<V>(length, Terms::Singles).into_iter().map(with_rows).collect(),
            channels: panels::<V>(depth, Terms::Singles),
            lanes: offsets(length.min(QUERIES), 1),
        }
    }

    /// The values that packing one part of one head takes.
    fn packed_len(&self) -> usize {
        self.tokens.len() * self.channels.iter().map(|panel| panel.width).sum::<usize>()
    }

    fn room(&self) -> usize {
        3 * self.packed_len() + (self.heads.channels.len() + 2 * self.tokens.len()) * QUERIES
    }

    /// Writes the gradients of the `head` that starts at this channel, from the start of `dqkv`.
    fn differentiate<V: Vector>(&self, head: usize, scratch: &mut [f32], dqkv: &mut [f32]) {
        let Heads { width, ref channels, exp, .. } = *self.heads;
        let (length, depth) = (self.tokens.len(), channels.len());
        let part =
            |values: &'a [f32], stride| Strided { values, stride, rows: length, columns: depth };
        let [queries, keys, values] =
            [0, 1, 2].map(|at| part(&self.qkv[at * width + head..], 3 * width));
        let dy = part(&self.dy[head..], width);

        let (packed, scratch) = scratch.split_at_mut(3 * self.packed_len());
        for (part, target) in [queries, keys, dy].iter().zip(packed.chunks_mut(self.packed_len())) {
            self.pack::<V>(part, target);
        }
        let [packed_queries, packed_keys, packed_dy] =
            [0, 1, 2].map(|at| &packed[at * self.packed_len()..]);
        let (turned, scratch) = scratch.split_at_mut(depth * QUERIES);
        let (weights, dscores) = scratch.split_at_mut(length * QUERIES);

        for (run, rows) in &self.runs {
            let (own, lanes) = (run.columns.clone(), run.width);
            let (weights, dscores) =
                (&mut weights[..length * lanes], &mut dscores[..length * lanes]);
            let whole = Panel { columns: 0..lanes, ..*run };
            for (of_all, of_run, target) in
                [(keys, queries, &mut *weights), (values, dy, &mut *dscores)]
            {
                let values = &of_run.values[own.start * of_run.stride..];
                Strided { values, rows: own.len(), ..of_run }.transpose::<V>(turned, lanes, lanes);
                let of_all = Gathered { values: of_all.values, rows: self.tokens, terms: channels };
                multiply::<V>(
                    of_all,
                    &whole,
                    turned,
                    Scattered { values: target, rows },
                    Mode::Assign,
                );
            }
            self.heads.add_bias::<V>(
                head,
                own.start,
                &(0..length),
                exp.inverse_temperature,
                weights,
            );
            let shares = self.heads.exponentiate::<V>(weights, lanes);
            through_softmax::<V>(weights, dscores, &shares[..lanes], exp.inverse_temperature);

            let (lanes, mode) =
                (&self.lanes[..own.len()], if own.start == 0 { Mode::Assign } else { Mode::Add });
            let by_query = Gathered { values: dscores, rows: lanes, terms: rows };
            let dqueries = Scattered { values: dqkv, rows: &self.tokens[own.clone()] };
            self.weigh::<V>(by_query, packed_keys, 0..length, dqueries, Mode::Assign);
            for (part, values, packed) in
                [(1, &*dscores, packed_queries), (2, &*weights, packed_dy)]
            {
                let sums = Scattered { values: &mut dqkv[part * width..], rows: self.tokens };
                self.weigh::<V>(
                    Gathered { values, rows, terms: lanes },
                    packed,
                    own.clone(),
                    sums,
                    mode,
                );
            }
        }
    }

    /// Lays one part of a head out in the panels of its channels.
    fn pack<V: Vector>(&self, part: &Strided, target: &mut [f32]) {
        vectorized!(V, {
            let mut targets = target.chunks_exact_mut(V::LANES);
            for panel in &self.channels {
                for row in 0..part.rows {
                    let row = &part.values[row * part.stride..][panel.columns.clone()];
                    for (at, target) in (0..panel.width / V::LANES).zip(&mut targets) {
                        V::load(row.get(at * V::LANES..).unwrap_or_default()).store(target);
                    }
                }
            }
        });
    }

    /// Sums the `packed` rows of some `tokens`, with these `factors`.
    fn weigh<V: Vector>(
        &self,
        factors: Gathered,
        packed: &[f32],
        tokens: Range<usize>,
        sums: Scattered,
        mode: Mode,
    ) {
        for panel in &self.channels {
            let first = panel.columns.start * self.tokens.len() + tokens.start * panel.width;
            let sums = Scattered { values: &mut sums.values[panel.columns.start..], ..sums };
            multiply::<V>(factors, panel, &packed[first..], sums, mode);
        }
    }
}

/// Scales each column of `weights` by its share, and turns their gradients into those of the
/// products of queries and keys, of which the scores are `scale` times.
fn through_softmax<V: Vector>(
    weights: &mut [f32],
    gradients: &mut [f32],
    shares: &[f32],
    scale: f32,
) {
    let lanes = shares.len();
    vectorized!(V, {
        for first in (0..lanes).step_by(V::LANES) {
            let (share, mut mean) = (V::load(&shares[first..]), V::zero());
            for (weights, gradients) in
                weights.chunks_exact(lanes).zip(gradients.chunks_exact(lanes))
            {
                mean = V::load(&weights[first..]).mul_add(V::load(&gradients[first..]), mean);
            }
            let mean = mean * share;
            for (weights, gradients) in
                weights.chunks_exact_mut(lanes).zip(gradients.chunks_exact_mut(lanes))
            {
                let (weights, gradients) = (&mut weights[first..], &mut gradients[first..]);
                let weight = V::load(weights) * share;
                weight.store(weights);
                (weight * V::splat(scale) * (V::load(gradients) - mean)).store(gradients);
            }
        }
    });
}
