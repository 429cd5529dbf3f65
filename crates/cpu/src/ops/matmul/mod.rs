//! The product of two matrices.
//!
//! The right operand is packed in panels, which all tasks share. A task takes a block of rows through
//! every panel. No sum is split between tasks, so the bits do not depend on the threads.

mod operand;

use std::ops::Range;

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::matmul::{Forward, Shape, Shift, Transposed};
use gsmax_core::{Result, ViewMut};

use self::operand::{Operand, Packed};
use crate::backend::Cpu;
use crate::product::{Gathered, Mode, Panel, Scattered, Terms, multiply, panels};
use crate::simd::{Vector, vectorized};

/// A task has at most so many rows, which stay in the second-level cache while the panels pass by.
const MOST_ROWS: usize = 96;
/// The rows of a register tile.
const TILE_ROWS: usize = 6;
/// Where both operands must be packed, so many terms are taken at a time, to keep them in cache.
const SLICE: usize = 1024;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape, transposed, a, b, shift, mut y } = op.into_inner();
        let Shape { rows, terms, columns } = shape;
        let kind = Operand::kind::<V>([a, b], transposed, terms);
        let (a, b) = (self.operand(a, kind)?, self.operand(b, kind)?);
        let wide = panels::<V>(columns, kind);
        if transposed == Transposed::Left {
            let narrow = narrow_panels::<V>(rows, kind);
            for first in (0..terms).step_by(SLICE) {
                let slice = first..terms.min(first + SLICE);
                let left = self.pack_rows(&a, rows, slice.clone(), &narrow)?;
                let right = self.pack_rows(&b, columns, slice, &wide)?;
                let starts = |row: usize| row / V::LANES * V::LANES * left.depth + row % V::LANES;
                let left = Left::new(&left.words, rows, starts, left.depth, V::LANES);
                let start = if first == 0 { Start::From(shift) } else { Start::Present };
                self.sum_products(&left, &right, start, y.reborrow())?;
            }
            return Ok(());
        }
        let right = match transposed {
            Transposed::Right => self.pack_columns(&b, columns, &wide)?,
            _ => self.pack_rows(&b, columns, 0..terms, &wide)?,
        };
        let left = Left::new(a.words(), rows, |row| row * right.depth, right.depth, 1);
        self.sum_products(&left, &right, Start::From(shift), y)
    }
}

/// Panels of one vector, in which a tile finds a term of all its rows in a cache line or two.
fn narrow_panels<V: Vector>(columns: usize, terms: Terms) -> Vec<Panel> {
    let panel = |start: usize| Panel {
        columns: start..columns.min(start + V::LANES),
        width: V::LANES,
        terms,
    };
    (0..columns).step_by(V::LANES).map(panel).collect()
}

/// The left operand's words, with where each row starts and each term lies.
struct Left<'a> {
    words: &'a [f32],
    rows: Vec<usize>,
    terms: Vec<usize>,
}

impl<'a> Left<'a> {
    fn new(
        words: &'a [f32],
        rows: usize,
        start: impl Fn(usize) -> usize,
        depth: usize,
        step: usize,
    ) -> Self {
        let terms = (0..depth).map(|term| term * step).collect();
        Self { words, rows: (0..rows).map(start).collect(), terms }
    }

    fn block(&self, rows: Range<usize>) -> Gathered<'_> {
        Gathered { values: self.words, rows: &self.rows[rows], terms: &self.terms }
    }
}

/// What the sums start from.
#[derive(Clone, Copy)]
enum Start<'a> {
    From(Option<Shift<'a>>),
    /// What the result holds, which must be `f32`.
    Present,
}

impl<V: Vector> Cpu<V> {
    fn sum_products(&self, left: &Left, right: &Packed, start: Start, y: ViewMut) -> Result<()> {
        let (rows, threads) = (left.rows.len(), rayon::current_num_threads());
        let columns = y.view().len() / rows;
        let tasks = rows.div_ceil(MOST_ROWS).next_multiple_of(threads);
        let height = rows.div_ceil(tasks).next_multiple_of(TILE_ROWS);
        let targets: Vec<_> = (0..height).map(|row| row * columns).collect();
        self.fill_blocks(y, height * columns, &|index, y| {
            let own = index * height..index * height + y.len() / columns;
            if let Start::From(Some(shift)) = start {
                self.write_shift(shift, own.start, y)?;
            }
            let mode = if matches!(start, Start::From(None)) { Mode::Assign } else { Mode::Add };
            for (panel, words) in right.panels() {
                let values = &mut y[panel.columns.start..];
                let sums = Scattered { values, rows: &targets[..own.len()] };
                multiply::<V>(left.block(own.clone()), panel, words, sums, mode);
            }
            Ok(())
        })
    }

    /// Fills the rows `y`, from the result's row `first` on.
    fn write_shift(
        &self,
        Shift { bias, addend }: Shift,
        first: usize,
        y: &mut [f32],
    ) -> Result<()> {
        let bias = bias.host::<f32>()?;
        let Some(addend) = addend else {
            y.chunks_mut(bias.len()).for_each(|row| row.copy_from_slice(bias));
            return Ok(());
        };
        let mut done = 0;
        while done < y.len() {
            let start = (first * bias.len() + done) % addend.len();
            let len = (addend.len() - start).min(y.len() - done);
            let added = &*self.input(addend.slice(start..start + len))?;
            let rows = y[done..].chunks_mut(bias.len()).zip(added.chunks(bias.len()));
            vectorized!(V, {
                for (y, added) in rows {
                    y.iter_mut().zip(added).zip(bias).for_each(|((y, added), b)| *y = added + b);
                }
            });
            done += len;
        }
        Ok(())
    }
}
