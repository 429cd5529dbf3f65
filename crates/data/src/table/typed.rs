//! Tables that are kept by columns and have types: Parquet, `.npz`, and a caller's own.
//!
//! At first a column of numbers has only its first cells as text. That is enough to tell which
//! columns are embeddings, and those never become text.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::store::{Source, Typed, written};
use super::{JUDGED, LONGEST_SHOWN, Table};
use crate::parquet::Shards;
use crate::{Cells, Column, Result, refuse};

impl Table {
    /// `path` is the one file, or the folder of them all.
    pub fn of_shards(path: &Path, files: &[PathBuf]) -> Result<Self> {
        let shards = Arc::new(Shards::open(files)?);
        let leaves: Vec<_> = (0..shards.names.len()).collect();
        let columns = shards.cells(&leaves, JUDGED)?;
        let (names, columns) =
            shards.names.iter().cloned().zip(columns).chain(shards.partitions(path)).unzip();
        let typed = Typed { columns, rows: shards.len(), source: Source::Parquet(shards) };
        Ok(Self { path: path.into(), typed: Some(typed), ..Self::default() }.with_names(names))
    }

    pub fn of_columns(path: &Path, given: Vec<(String, Cells)>) -> Result<Self> {
        let rows = given.first().and_then(|(_, cells)| cells.rows()).unwrap_or(0);
        for (name, cells) in &given {
            match cells.rows() {
                Some(len) if len == rows => {}
                Some(len) => refuse!(
                    path,
                    "its {name:?} has {len} rows, but its {:?} has {rows}",
                    given[0].0
                ),
                None => refuse!(path, "its {name:?} is not whole rows of numbers"),
            }
        }
        let (names, given): (_, Vec<_>) = given.into_iter().unzip();
        let divide = |cells| match cells {
            Cells::Texts(texts) => (texts.iter().map(str::trim).collect(), None),
            // One long list says all that there is to know.
            lists @ Cells::Numbers(_, width) if width > LONGEST_SHOWN => {
                (written(&lists, 1), Some(lists))
            }
            numbers => (written(&numbers, JUDGED), Some(numbers)),
        };
        let (columns, numbers) = given.into_par_iter().map(divide).unzip();
        let typed = Typed { columns, rows, source: Source::Memory(numbers) };
        Ok(Self { path: path.into(), typed: Some(typed), ..Self::default() }.with_names(names))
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

    /// Reads the rest of each column, but for those that are [bulky](Self::is_bulky) or `left`.
    pub fn complete(&mut self, left: &[usize]) -> Result<()> {
        let left: HashSet<_> = left.iter().collect();
        let is_wanted = |it: &usize| !left.contains(it) && !self.is_bulky(*it);
        self.complete_only(&Vec::from_iter((0..self.width).filter(is_wanted)))
    }

    /// Reads the rest of these columns.
    pub fn complete_only(&mut self, columns: &[usize]) -> Result<()> {
        let wanted: Vec<_> =
            columns.iter().copied().filter(|&it| self.known(it) < self.len()).collect();
        let Some(Typed { columns, source, .. }) = &mut self.typed else { return Ok(()) };
        let whole: Vec<Column> = match source {
            Source::Parquet(shards) => shards.cells(&wanted, usize::MAX)?,
            Source::Memory(all) => {
                let write =
                    |&it: &usize| written(all[it].as_ref().expect("texts are whole"), usize::MAX);
                wanted.par_iter().map(write).collect()
            }
        };
        wanted.iter().zip(whole).for_each(|(&column, cells)| columns[column] = cells);
        // Its first cells may all have been blank.
        wanted.iter().for_each(|&column| self.kinds[column] = self.judge(column));
        Ok(())
    }
}
