//! The result of attention.

use std::ops::Range;

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::attention::Forward;

use super::heads::{Heads, QUERIES};
use crate::backend::Cpu;
use crate::product::{Gathered, Mode, Panel, Scattered, Terms, multiply, panels};
use crate::simd::transpose::Strided;
use crate::simd::{Vector, vectorized};

/// The tokens whose results make a task, whichever sequences they belong to.
const TOKENS: usize = QUERIES;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, heads, qkv, y } = op.into_inner();
        let (starts, qkv) = (sequences.starts().host::<u32>()?, &*self.input(qkv)?);
        let heads = Heads::new(sequences, heads, qkv.len())?;
        let (width, depth) = (heads.width, heads.channels.len());
        let room = (depth + sequences.longest()) * TOKENS;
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
                let values = &sequence[keys[queries.start + own.start] + head..];
                Strided { values, stride: 3 * width, rows: own.len(), columns: depth }
                    .transpose::<V>(turned, lanes, lanes);
                let a = Gathered { values: &sequence[width + head..], rows: keys, terms: channels };
                multiply::<V>(
                    a,
                    &whole,
                    turned,
                    Scattered { values: scores, rows: &rows[..keys.len()] },
                    Mode::Assign,
                );
                let shares = self.exponentiate::<V>(scores, lanes);
                let a =
                    Gathered { values: &sequence[2 * width + head..], rows: channels, terms: keys };
                multiply::<V>(
                    a,
                    &whole,
                    scores,
                    Scattered { values: turned, rows: &rows[..depth] },
                    Mode::Assign,
                );
                scale_columns::<V>(turned, &shares[..lanes]);
                Strided { values: turned, stride: lanes, rows: depth, columns: own.len() }
                    .transpose::<V>(&mut y[own.start * width + head..], width, depth);
            }
        }
    }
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
