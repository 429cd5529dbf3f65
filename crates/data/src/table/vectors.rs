//! Some of a table's columns side by side, as a row of numbers for each item.

use rayon::prelude::*;

use super::notation::Decimal;
use super::numbers::{flaw, parse, require_size};
use super::store::{Source, Typed};
use super::{JUDGED, Table};
use crate::parquet::StoredVectors;
use crate::{Cells, Content, Error, Result};

/// The values that one task converts.
const TASK: usize = 1 << 16;

impl Table {
    /// The numbers of some columns. A blank cell is NaN. Those in Parquet stay in their files.
    pub fn vectors(&mut self, columns: &[usize]) -> Result<Content> {
        let widths: Vec<_> = columns.iter().map(|&it| (it, self.kinds[it].width())).collect();
        if let Some(shards) =
            self.shards().filter(|it| columns.iter().all(|&own| it.has_numbers(own)))
        {
            return StoredVectors::new(shards.clone(), widths).map(Content::Stored);
        }
        let width = widths.iter().map(|it| it.1).sum();
        require_size(&self.path, self.len(), width)?;
        if self.shards().is_some() {
            self.complete_only(columns)?;
        }
        // One array is taken as it is, since it may be most of the memory.
        if let (&[only], Some(Typed { source: Source::Memory(all), .. })) =
            (columns, &mut self.typed)
            && let Some(Cells::Numbers(values, _)) = &mut all[only]
        {
            return Ok(Content::Vectors { values: std::mem::take(values).into(), width });
        }
        let values = self.convert(&widths, self.len())?;
        Ok(Content::Vectors { values: values.into(), width })
    }

    /// The first rows of some columns of numbers, if they can be read.
    pub fn sample(&self, columns: &[usize]) -> Option<Vec<f32>> {
        let widths: Vec<_> = columns.iter().map(|&it| (it, self.kinds[it].width())).collect();
        self.convert(&widths, self.len().min(JUDGED)).ok()
    }

    /// The first `rows` of some columns, each with its width.
    fn convert(&self, columns: &[(usize, usize)], rows: usize) -> Result<Vec<f32>> {
        let width: usize = columns.iter().map(|it| it.1).sum();
        let (mut values, each) = (vec![0.0; rows * width], TASK.div_ceil(width));
        let convert = |(task, out): (usize, &mut [f32])| {
            let mut numbers = Vec::with_capacity(width);
            for (out, row) in out.chunks_mut(width).zip(task * each..) {
                numbers.clear();
                let cells = self.typed.is_none().then(|| self.grid.view(self.above + row));
                for &(column, own) in columns {
                    // Nearly every cell is a plain number.
                    let plain = cells
                        .and_then(|it| it.cell(column).parse::<f64>().ok())
                        .map(|it| it as f32);
                    if let Some(number) = plain.filter(|it| own == 1 && it.is_finite()) {
                        numbers.push(number);
                        continue;
                    }
                    self.push_cell(row, column, own, &mut numbers).map_err(|cause| {
                        let (place, title) = (self.place(row), self.title(column));
                        Error::file(&self.path, format!("{place} of its {title} {cause}"))
                    })?;
                }
                out.copy_from_slice(&numbers);
            }
            Ok(())
        };
        let outcomes: Vec<Result<()>> =
            values.par_chunks_mut(each * width).enumerate().map(convert).collect();
        outcomes.into_iter().collect::<Result<()>>().map(|()| values)
    }

    fn push_cell(
        &self,
        row: usize,
        column: usize,
        width: usize,
        numbers: &mut Vec<f32>,
    ) -> Result<(), String> {
        let start = numbers.len();
        let given = match &self.typed {
            Some(Typed { source: Source::Memory(all), .. }) => all[column].as_ref(),
            _ => None,
        };
        match given {
            Some(Cells::Numbers(all, _)) => numbers.extend(&all[row * width..][..width]),
            Some(Cells::Reals(all)) => numbers.push(all[row] as f32),
            Some(Cells::Integers(all)) => numbers.push(all[row] as f32),
            _ => match self.cell(row, column) {
                "" if width == 1 || self.is_blank_row(row) => {
                    numbers.resize(start + width, f32::NAN)
                }
                cell if !self.kinds[column].is_number() => parse(cell, numbers)?,
                // Brackets around a lone number make it negative, and not a list.
                cell => match Decimal::Point.read(&cell.replace(',', ".")) {
                    Some((number, unit)) if unit.is_empty() => numbers.push(number as f32),
                    _ => parse(cell, numbers)?,
                },
            },
        }
        flaw(&numbers[start..], width).map_or(Ok(()), Err)
    }
}
