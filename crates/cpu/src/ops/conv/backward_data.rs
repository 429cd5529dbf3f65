//! The input's gradient is a convolution of `dy`. With a stride, the input pixels fall into
//! `stride²` phases that each meet only some of the taps; one pass per phase multiplies no holes.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::conv::{BackwardData, Shape};

use super::images::{Padded, Pass, grid, steps};
use super::operands::{Method, Operands};
use crate::backend::Cpu;
use crate::simd::Vector;

/// The input coordinates along one side that leave the same remainder by the stride.
struct Phase {
    first: usize,
    count: usize,
    /// Each tap that reaches them, with the coordinate in the padded `dy` that `first` gets by it.
    taps: Vec<(usize, usize)>,
}

fn phases(shape: &Shape, len: usize, border: usize) -> Vec<Phase> {
    let &Shape { kernel, stride, padding, .. } = shape;
    let phase = |first: usize| {
        let taps = ((first + padding) % stride..kernel).step_by(stride);
        let taps = taps.map(|tap| (tap, (border * stride + first + padding - tap) / stride));
        Phase { first, count: (len - first).div_ceil(stride), taps: taps.collect() }
    };
    (0..stride.min(len)).map(phase).collect()
}

impl<V: Vector> Run<BackwardData<'_>> for Cpu<V> {
    fn run(&self, op: Checked<BackwardData>) -> Result<()> {
        let BackwardData { shape, w, dy, dx } = op.into_inner();
        let inputs = [(w, w.len() / shape.filters), (dy, 1)];
        let Operands { shape, inputs: [w, dy], method } =
            self.operands(shape, |it| &mut it.filters, inputs)?;
        let (w, dy) = (self.input(w.view())?, dy.view());
        let Shape { height, width, channels, filters, kernel, stride, padding, .. } = shape;
        if method == Method::Winograd {
            let turned =
                self.pack_filters([9 * filters, channels], method, |term, columns, row| {
                    let (tap, filter) = (8 - term / filters, term % filters);
                    row.copy_from_slice(&w[(filter * 9 + tap) * channels..][columns]);
                })?;
            return self.winograd(shape.output(), turned, dy, dx);
        }
        let before = (kernel - 1 - padding) / stride;
        let padded = Padded::new(shape.output(), before, (kernel - 1 - padding).div_ceil(stride));
        let (down, right, line) = (padded.offset(1, 0), padded.offset(0, 1), width * channels);

        let mut passes = Vec::new();
        for rows in phases(&shape, height, before) {
            for columns in phases(&shape, width, before) {
                let (mut terms, mut weights) = (Vec::new(), Vec::new());
                for &(r, i) in &rows.taps {
                    for &(s, j) in &columns.taps {
                        terms.extend((0..filters).map(|filter| padded.offset(i, j) + filter));
                        let starts = steps(filters, kernel * kernel * channels);
                        weights.extend(starts.map(|start| start + (r * kernel + s) * channels));
                    }
                }
                let origin = rows.first * line + columns.first * channels;
                passes.push(Pass {
                    patches: grid(steps(rows.count, down), steps(columns.count, right)),
                    targets: grid(
                        steps(rows.count, stride * line).map(|row| origin + row),
                        steps(columns.count, stride * channels),
                    ),
                    filters: self.pack_filters(
                        [terms.len(), channels],
                        method,
                        |term, channels, row| {
                            row.copy_from_slice(&w[weights[term]..][channels]);
                        },
                    )?,
                    terms,
                });
            }
        }
        self.convolve(padded, passes, dy, dx)
    }
}
