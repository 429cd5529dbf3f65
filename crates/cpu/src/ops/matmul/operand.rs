//! A product's operands as words, each an `f32` or two `bf16`s that are neighbours in a sum.

use std::ops::Range;

use gsmax_core::ops::matmul::Transposed;
use gsmax_core::{DType, Result, View, bf16};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::convert::Input;
use crate::memory::Scratch;
use crate::parallel;
use crate::product::{Panel, Terms};
use crate::simd::traffic::prefetch;
use crate::simd::transpose::Strided;
use crate::simd::{Vector, vectorized};

/// Packing fetches so many rows ahead, since it reads only a part of each.
const AHEAD: usize = 16;

pub(super) enum Operand<'a> {
    Singles(Input<'a>),
    Halves(&'a [u16]),
}

impl Operand<'_> {
    /// Pairs, if the processor multiplies them and the operands whose sums run along their rows
    /// are whole words.
    pub fn kind<V: Vector>([a, b]: [View; 2], transposed: Transposed, terms: usize) -> Terms {
        let is_whole = |view: View| terms.is_multiple_of(2) && view.address().is_multiple_of(4);
        let fit = match transposed {
            Transposed::Neither => is_whole(a),
            Transposed::Left => true,
            Transposed::Right => is_whole(a) && is_whole(b),
        };
        match a.dtype() == DType::BF16 && V::multiplies_pairs() && fit {
            true => Terms::Pairs,
            false => Terms::Singles,
        }
    }

    /// For an operand whose sums run along its rows.
    pub fn words(&self) -> &[f32] {
        match self {
            Self::Singles(values) => values,
            Self::Halves(halves) => bytemuck::cast_slice(halves),
        }
    }
}

/// Panels one after another, each with a row for each word of a sum.
pub(super) struct Packed<'a> {
    pub words: Scratch,
    pub depth: usize,
    panels: &'a [Panel],
}

impl Packed<'_> {
    pub fn panels(&self) -> impl Iterator<Item = (&Panel, &[f32])> {
        self.panels.iter().map(|panel| (panel, &self.words[panel.columns.start * self.depth..]))
    }
}

impl<V: Vector> Cpu<V> {
    pub(super) fn operand<'a>(&self, view: View<'a>, kind: Terms) -> Result<Operand<'a>> {
        Ok(match kind {
            Terms::Pairs => Operand::Halves(bytemuck::cast_slice(view.host::<bf16>()?)),
            _ => Operand::Singles(self.input(view)?),
        })
    }

    /// Packs an operand that has a row for each of the product's `columns`.
    pub(super) fn pack_columns<'a>(
        &self,
        operand: &Operand,
        columns: usize,
        panels: &'a [Panel],
    ) -> Result<Packed<'a>> {
        let (words, depth) = (operand.words(), operand.words().len() / columns);
        self.pack(panels, depth, &|panel, target| {
            let (values, rows) = (&words[panel.columns.start * depth..], panel.columns.len());
            Strided { values, stride: depth, rows, columns: depth }.transpose::<V>(
                target,
                panel.width,
                panel.width,
            );
        })
    }

    /// Packs some `terms` of an operand that has a row of `width` values for each.
    pub(super) fn pack_rows<'a>(
        &self,
        operand: &Operand,
        width: usize,
        terms: Range<usize>,
        panels: &'a [Panel],
    ) -> Result<Packed<'a>> {
        let own = terms.start * width..terms.end * width;
        match operand {
            Operand::Singles(values) => {
                let values = &values[own];
                self.pack(panels, terms.len(), &|panel, target| {
                    copy_rows::<V>(values, width, panel, target);
                })
            }
            Operand::Halves(halves) => {
                self.pack(panels, terms.len().div_ceil(2), &|panel, target| {
                    pair_rows::<V>(
                        &halves[own.clone()],
                        width,
                        panel,
                        bytemuck::cast_slice_mut(target),
                    );
                })
            }
        }
    }

    fn pack<'a>(
        &self,
        panels: &'a [Panel],
        depth: usize,
        fill: &(dyn Fn(&Panel, &mut [f32]) + Sync),
    ) -> Result<Packed<'a>> {
        let len = panels.iter().map(|panel| panel.width * depth).sum::<usize>();
        let mut words = self.memory.scratch(len)?;
        let targets = words.par_chunks_mut(panels[0].width * depth).enumerate();
        parallel::for_each(targets, &|(index, target)| fill(&panels[index], target));
        Ok(Packed { words, depth, panels })
    }
}

fn copy_rows<V: Vector>(values: &[f32], width: usize, panel: &Panel, target: &mut [f32]) {
    vectorized!(V, {
        for (row, target) in values.chunks_exact(width).zip(target.chunks_exact_mut(panel.width)) {
            let row = &row[panel.columns.clone()];
            for at in (0..panel.width).step_by(V::LANES) {
                prefetch(row.as_ptr().wrapping_add(AHEAD * width + at));
                V::load(row.get(at..).unwrap_or_default()).store(&mut target[at..]);
            }
        }
    });
}

/// Joins each two rows into one row of words. A last row on its own gets zeros for a partner.
fn pair_rows<V: Vector>(halves: &[u16], width: usize, panel: &Panel, target: &mut [u32]) {
    let join = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
    vectorized!(V, {
        for (pair, target) in halves.chunks(2 * width).zip(target.chunks_exact_mut(panel.width)) {
            let low = &pair[panel.columns.clone()];
            let high = pair.get(width + panel.columns.start..width + panel.columns.end);
            match high.filter(|high| high.len() == panel.width) {
                Some(high) => {
                    let runs = low.as_chunks::<16>().0.iter().zip(high.as_chunks::<16>().0);
                    for ((low, high), target) in runs.zip(target.as_chunks_mut::<16>().0) {
                        prefetch(low.as_ptr().wrapping_add(AHEAD * width));
                        prefetch(high.as_ptr().wrapping_add(AHEAD * width));
                        *target = std::array::from_fn(|at| join(low[at], high[at]));
                    }
                }
                None => {
                    let at = |row: &[u16], at: usize| row.get(at).copied().unwrap_or(0);
                    for (lane, target) in target.iter_mut().enumerate() {
                        *target = join(at(low, lane), at(high.unwrap_or_default(), lane));
                    }
                }
            }
        }
    });
}
