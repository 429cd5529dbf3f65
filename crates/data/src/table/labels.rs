//! A column's cells as labels.

use super::Table;
use crate::{Column, Result, refuse};

impl Table {
    /// A cell for each row. A list of one label is that label, and a longer list is refused.
    pub fn label_cells(&self, column: usize) -> Result<Column> {
        if !self.is_mostly(column, |cell| members(cell).is_some()) {
            return Ok(self.cells(column).collect());
        }
        let label = |(row, cell)| match members(cell).as_deref() {
            None => Ok(cell),
            Some([]) => Ok(""),
            Some(&[only]) => Ok(only),
            Some(_) => {
                let (place, title) = (self.place(row), self.title(column));
                let start: String = cell.chars().take(60).collect();
                refuse!(
                    &self.path,
                    "{place} of its {title} has the list {start}, but an item has one class"
                )
            }
        };
        self.cells(column).enumerate().map(label).collect()
    }

    /// The classes in the order of the numbers under which a column stores them, if it does.
    pub fn class_order(&self, column: usize) -> Vec<String> {
        self.shards().map(|shards| shards.classes(column)).unwrap_or_default()
    }
}

/// The members of a list as JSON, Python, NumPy or Parquet writes one.
fn members(cell: &str) -> Option<Vec<&str>> {
    let inner = cell.strip_prefix('[')?.strip_suffix(']')?.trim();
    let members: Vec<_> = match inner.chars().next() {
        Some(quote @ ('"' | '\'')) => inner.split(quote).skip(1).step_by(2).collect(),
        _ if inner.contains(|it: char| it.is_alphabetic()) => inner.split(',').collect(),
        _ => inner.split([',', ' ']).collect(),
    };
    Some(members.into_iter().map(str::trim).filter(|it| !it.is_empty()).collect())
}
