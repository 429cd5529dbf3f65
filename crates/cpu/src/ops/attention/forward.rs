//! The result of attention.

use std::ops::Range;

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::attention::Forward;

use super::heads::{Heads, QUERIES, offsets};
use super::rounded;
use crate::backend::Cpu;
use crate::product::{Gathered, Mode, Panel, Scattered, Terms, multiply, panels};
use crate::simd::Vector;
use crate::simd::transpose::Strided;

/// A task has the results of about so many tokens, whichever sequences they belong to. One that rounds must
/// do that to all the keys, so it takes a whole picture.
const TOKENS: usize = QUERIES;
const MOST_ROUNDED_TOKENS: usize = 5 * QUERIES;
/// For a shorter sequence, rounding costs more than it saves.
const SHORTEST_ROUNDED: usize = 48;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, heads, bias, rounded: may_round, qkv, y } = op.into_inner();
        let (starts, qkv) = (sequences.starts().host::<u32>()?, &*self.input(qkv)?);
        let heads = Heads::new(sequences, heads, bias, qkv.len())?;
        let (width, longest) = (heads.width, sequences.longest());
        let rounds = may_round && V::fuses_integer_pairs();
        let tokens = if rounds { longest.clamp(TOKENS, MOST_ROUNDED_TOKENS) } else { TOKENS };
        let room = if rounds {
            rounded::room::<V>(&heads, longest)
        } else {
            (heads.channels.len() + longest) * QUERIES
        };
        self.fill_blocks(y, tokens * width, &|index, y| {
            let mut scratch = self.memory.scratch(room)?;
            let (first, end) = (index * tokens, index * tokens + y.len() / width);
            let earliest = starts.partition_point(|&start| start as usize <= first) - 1;
            let spans = starts[earliest..].windows(2).map(|it| it[0] as usize..it[1] as usize);
            for span in spans.take_while(|span| span.start < end) {
                let own = span.start.max(first)..span.end.min(end);
                let sequence = &qkv[span.start * 3 * width..span.end * 3 * width];
                let y = &mut y[(own.start - first) * width..];
                let queries = own.start - span.start..own.end - span.start;
                if V::HAS_INTEGER_PAIRS && rounds && span.len() >= SHORTEST_ROUNDED {
                    rounded::attend::<V>(&heads, sequence, queries, &mut scratch, y);
                } else {
                    attend::<V>(&heads, sequence, queries, &mut scratch, y);
                }
            }
            Ok(())
        })
    }
}

/// Writes the rows of some `queries` of one `sequence`.
fn attend<V: Vector>(
    heads: &Heads,
    sequence: &[f32],
    queries: Range<usize>,
    scratch: &mut [f32],
    y: &mut [f32],
) {
    let Heads { width, ref channels, ref tokens, exp, .. } = *heads;
    let (depth, length) = (channels.len(), sequence.len() / (3 * width));
    for panel in panels::<V>(queries.len(), Terms::Singles) {
        let (lanes, own) = (panel.width, panel.columns.clone());
        let (whole, first) = (Panel { columns: 0..lanes, ..panel }, queries.start + own.start);
        let seen = heads.keys_for(&(first..first + own.len()), length);
        let (keys, rows) = (&tokens[seen.clone()], offsets(seen.len().max(depth), lanes));
        let (turned, scores) = scratch.split_at_mut(depth * lanes);
        let scores = &mut scores[..keys.len() * lanes];
        for head in (0..width).step_by(depth) {
            let values = &sequence[tokens[first] + head..];
            Strided { values, stride: 3 * width, rows: own.len(), columns: depth }
                .transpose::<V>(turned, lanes, lanes);
            let a = Gathered { values: &sequence[width + head..], rows: keys, terms: channels };
            let c = Scattered { values: scores, rows: &rows[..keys.len()] };
            multiply::<V>(a, &whole, turned, c, Mode::Assign);
            heads.add_bias::<V>(head, first, &seen, exp.inverse_temperature, scores);
            let shares = heads.exponentiate::<V>(scores, lanes);
            let a = Gathered { values: &sequence[2 * width + head..], rows: channels, terms: keys };
            let c = Scattered { values: turned, rows: &rows[..depth] };
            multiply::<V>(a, &whole, scores, c, Mode::Assign);
            heads.write::<V>(
                turned,
                &shares[..lanes],
                own.len(),
                &mut y[own.start * width + head..],
            );
        }
    }
}
