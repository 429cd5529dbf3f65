//! `dw[filter][tap] = Σ patch[pixel][tap] dy[pixel][filter]`, over the pixels of all images.
//!
//! The batch is cut into slices by its shape alone, and their sums are added in order.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::conv::{BackwardFilter, Shape};
use gsmax_core::{DType, Result, View};
use rayon::prelude::*;

use super::forward::patches;
use super::images::{grid, steps};
use super::operands::{Method, Operands};
use crate::backend::Cpu;
use crate::parallel;
use crate::product::{DEPTH, Gathered, Mode, Panel, Scattered, multiply, panels};
use crate::simd::Vector;

/// A batch in 16 bits is widened in parts of about this many values, which bounds the copies.
const MAX_WIDENED: usize = 6 << 20;

const MAX_SLICES: usize = 32;

/// How many partial sums the slices may keep between them.
const MAX_PARTIAL_SUMS: usize = 1 << 20;

/// Taps that a task sums at once, so that their sums stay in the second-level cache.
const MAX_TAPS: usize = 1536;

impl<V: Vector> Run<BackwardFilter<'_>> for Cpu<V> {
    fn run(&self, op: Checked<BackwardFilter>) -> Result<()> {
        let BackwardFilter { shape, x, dy, dw } = op.into_inner();
        let dw = dw.host::<f32>()?;
        let widened = if x.dtype() == DType::F32 { 1 } else { x.len().max(dy.len()) };
        let images = shape.batch.div_ceil(widened.div_ceil(MAX_WIDENED)).next_multiple_of(2);
        let sum_from = |first: usize, dw: &mut [f32]| {
            let batch = images.min(shape.batch - first);
            let part = [x, dy].map(|all| {
                let len = all.len() / shape.batch;
                all.slice(first * len..(first + batch) * len)
            });
            self.filter_gradient(Shape { batch, ..shape }, part, dw)
        };
        sum_from(0, dw)?;
        for first in (images..shape.batch).step_by(images) {
            let mut more = self.memory.scratch(dw.len())?;
            sum_from(first, &mut more)?;
            dw.iter_mut().zip(&*more).for_each(|(dw, more)| *dw += more);
        }
        Ok(())
    }
}

impl<V: Vector> Cpu<V> {
    fn filter_gradient(&self, shape: Shape, [x, dy]: [View; 2], dw: &mut [f32]) -> Result<()> {
        let inputs = [x, dy].map(|images| (images, images.len() / shape.batch));
        let Operands { shape, inputs: [x, dy], method } =
            self.operands(shape, |it| &mut it.batch, inputs)?;
        let (x, dy) = (self.input(x.view())?, self.input(dy.view())?);
        if method == Method::Winograd {
            return self.winograd_backward_filter(&shape, &x, &dy, dw);
        }
        let (padded, patches, taps) = patches(&shape);
        let (x_len, dy_len) = (padded.unpadded_len(), patches.len() * shape.filters);

        // Images are padded and multiplied a few at a time.
        let images = (DEPTH / patches.len()).clamp(1, shape.batch);
        let patches = grid(steps(images, padded.image_len()), patches.iter().copied());
        let slices = 1 << (MAX_PARTIAL_SUMS / dw.len()).clamp(1, MAX_SLICES).ilog2();
        let slice = shape.batch.div_ceil(slices).next_multiple_of(images);
        let slices = shape.batch.div_ceil(slice);

        let sum = |panel: &Panel, taps: &[usize], x: &[f32], dy: &[f32], sums: &mut [f32]| {
            let mut room = self.memory.scratch(padded.room(images))?;
            let mut packed = self.memory.scratch(DEPTH * panel.width)?;
            packed.fill(0.0);
            let targets: Vec<usize> = steps(taps.len(), panel.width).collect();
            let mut mode = Mode::Assign;
            for (x, dy) in x.chunks(images * x_len).zip(dy.chunks(images * dy_len)) {
                let values = padded.pad(x, &mut room);
                for (pixels, dy) in patches.chunks(DEPTH).zip(dy.chunks(DEPTH * shape.filters)) {
                    let terms = &pixels[..dy.len() / shape.filters];
                    let is_packed = shape.filters == panel.width;
                    if !is_packed {
                        let rows = packed.chunks_exact_mut(panel.width);
                        for (row, dy) in rows.zip(dy.chunks_exact(shape.filters)) {
                            row[..panel.columns.len()].copy_from_slice(&dy[panel.columns.clone()]);
                        }
                    }
                    let patches = Gathered { values, rows: taps, terms };
                    let sums = Scattered { values: sums, rows: &targets };
                    multiply::<V>(patches, panel, if is_packed { dy } else { &packed }, sums, mode);
                    mode = Mode::Add;
                }
            }
            Ok(())
        };

        // Splitting the taps further feeds more threads, and changes no sum.
        let panels = panels::<V>(shape.filters, method.terms());
        let blocks = rayon::current_num_threads().div_ceil(panels.len() * slices);
        let block = taps.len().div_ceil(blocks.max(taps.len().div_ceil(MAX_TAPS)));
        let block = block.next_multiple_of(24);

        let filters = dw.par_chunks_mut(panels[0].width * taps.len());
        parallel::try_for_each(filters.zip(&panels), &|(dw, panel)| {
            let slice_len = taps.len() * panel.width;
            let mut sums = self.memory.scratch(slices * slice_len)?;
            let inputs = x.par_chunks(slice * x_len).zip(dy.par_chunks(slice * dy_len));
            parallel::try_for_each(sums.par_chunks_mut(slice_len).zip(inputs), &|(
                sums,
                (x, dy),
            )| {
                let blocks = sums.par_chunks_mut(block * panel.width).zip(taps.par_chunks(block));
                parallel::try_for_each(blocks, &|(sums, taps)| sum(panel, taps, x, dy, sums))
            })?;

            let (total, others) = sums.split_at_mut(slice_len);
            for other in others.chunks_exact(slice_len) {
                total.iter_mut().zip(other).for_each(|(total, other)| *total += other);
            }
            for (filter, dw) in dw.chunks_exact_mut(taps.len()).enumerate() {
                let rows = total.chunks_exact(panel.width);
                dw.iter_mut().zip(rows).for_each(|(dw, row)| *dw = row[filter]);
            }
            Ok(())
        })
    }
}
