//! Tables that are kept by columns and have types: Parquet, `.npz`, and a caller's own.
//!
//! At first a column of numbers has only its first cells as text. That is enough to tell which
//! columns are embeddings, and those never become text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::by_columns::{Source, Typed};
use super::numbers::{flaw, parse, require_size};
use super::{JUDGED, Table};
use crate::error::refuse;
use crate::parquet::{Shards, StoredVectors};
use crate::{Cells, Column, Content, Error, Result};

/// A list of more numbers than this is not written out as text.
const LONGEST_SHOWN: usize = 7;

impl Table {
    /// `path` is the one file, or the folder of them all.
    pub fn of_shards(path: &Path, files: &[PathBuf]) -> Result<Self> {
        let shards = Arc::new(Shards::open(files)?);
        let sample = |leaf| {
            if shards.is_binary(leaf) { Ok(Column::default()) } else { shards.cells(leaf, JUDGED) }
        };
        let columns = (0..shards.names.len()).map(sample).collect::<Result<Vec<_>>>()?;
        let (names, columns) =
            shards.names.iter().cloned().zip(columns).chain(shards.partitions(path)).unzip();
        Ok(Self::typed(
            path,
            names,
            Typed { columns, rows: shards.len(), source: Source::Parquet(shards) },
        ))
    }

    pub fn of_columns(path: &Path, given: Vec<(String, Cells)>) -> Result<Self> {
        let (mut names, mut columns, mut numbers, mut rows) =
            (Vec::<String>::new(), Vec::new(), Vec::new(), None);
        for (name, cells) in given {
            let (len, column, values) = match cells {
                Cells::Texts(texts) => (texts.len(), texts, None),
                Cells::Numbers(values, width @ 1..) if values.len().is_multiple_of(width) => (
                    values.len() / width,
                    written(values.chunks(width).take(JUDGED)),
                    Some((values, width)),
                ),
                Cells::Numbers(..) => refuse!(path, "its {name:?} is not whole rows of numbers"),
            };
            let expected = *rows.get_or_insert(len);
            if len != expected {
                refuse!(path, "its {name:?} has {len} rows, but its {:?} has {expected}", names[0]);
            }
            names.push(name);
            columns.push(column);
            numbers.push(values);
        }
        Ok(Self::typed(
            path,
            names,
            Typed { columns, rows: rows.unwrap_or(0), source: Source::Memory(numbers) },
        ))
    }

    /// A row as a message names it.
    pub fn place(&self, row: usize) -> String {
        if self.typed.is_some() { format!("row {row}") } else { format!("line {}", self.line(row)) }
    }

    /// How many of a column's cells have been read.
    pub fn known(&self, column: usize) -> usize {
        self.typed.as_ref().map_or(self.len(), |typed| typed.columns[column].len())
    }

    pub fn shards(&self) -> Option<&Arc<Shards>> {
        if let Source::Parquet(shards) = &self.typed.as_ref()?.source { Some(shards) } else { None }
    }

    /// Whether a column holds bytes that are not text.
    pub fn is_binary(&self, column: usize) -> bool {
        self.shards().is_some_and(|it| column < it.names.len() && it.is_binary(column))
    }

    /// How many numbers a column's first cell has, if the cell has nothing else.
    pub fn numbers_in(&self, column: usize) -> Option<usize> {
        let (cell, mut numbers) =
            (self.cells(column).take(JUDGED).find(|it| !it.is_empty())?, Vec::new());
        let is_cut = cell.starts_with('[')
            && cell.contains("...")
            && parse(&cell.replace("...", ""), &mut numbers).is_ok();
        (is_cut || parse(cell, &mut numbers).is_ok())
            .then_some(numbers.len())
            .filter(|&count| count > 0)
    }

    /// Whether a column is too bulky to be text: bytes, or a long list of numbers.
    pub fn is_bulky(&self, column: usize) -> bool {
        let is_list = || self.cells(column).take(JUDGED).any(|cell| cell.starts_with(['[', '{']));
        self.is_binary(column) || (is_list() && self.numbers_in(column) > Some(LONGEST_SHOWN))
    }

    /// Reads the rest of each column, but for those that are [bulky](Self::is_bulky) or `left`.
    pub fn complete(&mut self, left: &[usize]) -> Result<()> {
        let wanted: Vec<_> = (0..self.width)
            .filter(|it| self.typed.is_some() && !left.contains(it) && !self.is_bulky(*it))
            .collect();
        let Some(Typed { columns, rows, source }) = &mut self.typed else { return Ok(()) };
        for column in wanted {
            match source {
                _ if columns[column].len() == *rows => {}
                Source::Parquet(shards) => columns[column] = shards.cells(column, usize::MAX)?,
                Source::Memory(all) => {
                    let (values, width) = all[column].as_ref().expect("texts are whole");
                    columns[column] = written(values.chunks(*width));
                }
            }
        }
        Ok(())
    }

    /// The numbers of some columns, side by side. Those in Parquet stay in their files.
    pub fn vectors(&mut self, columns: &[usize]) -> Result<Content> {
        let widths: Vec<_> =
            columns.iter().map(|&it| (it, self.numbers_in(it).unwrap_or(1))).collect();
        if let Some(shards) =
            self.shards().filter(|it| columns.iter().all(|&own| own < it.names.len()))
        {
            return StoredVectors::new(shards.clone(), widths).map(Content::Stored);
        }
        let width = widths.iter().map(|it| it.1).sum();
        require_size(&self.path, self.len(), width)?;
        let arrays = match &self.typed {
            Some(Typed { source: Source::Memory(all), .. }) => &all[..],
            _ => &[],
        };
        let is_whole = matches!(columns, &[only] if arrays.get(only).is_some_and(Option::is_some));
        let mut values = Vec::with_capacity(if is_whole { 0 } else { self.len() * width });
        for row in 0..self.len() {
            for &(column, own) in &widths {
                let start = values.len();
                let parsed = match arrays.get(column) {
                    Some(Some((all, _))) => {
                        values.extend_from_slice(&all[row * own..][..own]);
                        Ok(())
                    }
                    _ => parse(self.cell(row, column), &mut values),
                };
                if let Some(cause) = parsed.err().or_else(|| flaw(&values[start..], own)) {
                    let place = self.place(row);
                    return Err(Error::file(
                        &self.path,
                        format!("{place} of its {} {cause}", self.title(column)),
                    ));
                }
            }
            if is_whole {
                values.clear();
            }
        }
        // One array is taken as it is, since it may be most of the memory.
        if let Some(Typed { source: Source::Memory(all), .. }) =
            self.typed.as_mut().filter(|_| is_whole)
        {
            values = all[columns[0]].take().unwrap_or_default().0;
        }
        Ok(Content::Vectors { values: values.into(), width })
    }
}

fn written<'a>(rows: impl Iterator<Item = &'a [f32]>) -> Column {
    let cell = |row: &[f32]| match row {
        [only] if only.is_nan() => String::new(),
        [only] => format!("{only:?}"),
        list => format!("{list:?}"),
    };
    rows.map(cell).collect()
}
