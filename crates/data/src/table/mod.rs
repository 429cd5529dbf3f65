//! A table that a user saved, and what its columns hold.

mod delimited;
mod grid;
pub(crate) mod header;
mod json;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::grid::Grid;
pub use self::header::Role;
use self::header::{FILES, STATED_KEYS};
use crate::decode::has_image_extension;
use crate::error::refuse;
use crate::guard::unguarded;
use crate::text::plain;
use crate::{Result, read_text};

const MAX_MEBIBYTES: u64 = 2048;

pub(crate) struct Table {
    pub path: PathBuf,
    /// Empty if there is no header.
    pub names: Vec<String>,
    pub width: usize,
    grid: Grid,
    /// The rows of the grid that are a title or the header.
    above: usize,
}

impl Table {
    /// `is_key` knows an item's id when it sees one, for tables whose header does not say.
    pub fn read(path: &Path, is_key: &dyn Fn(&str) -> bool) -> Result<Self> {
        let text = read_text(path, MAX_MEBIBYTES)?;
        let (grid, names, above) = if json::is_json(path, &text) {
            let (grid, names) = json::read(path, &text)?;
            (grid, names, 0)
        } else {
            let (grid, header) = delimited::read(path, text, is_key)?;
            let names = header.into_iter().flat_map(|row| grid.row(row)).map(Into::into).collect();
            (grid, names, header.map_or(0, |row| row + 1))
        };
        let width = (above..grid.len()).map(|row| grid.width(row)).max().unwrap_or(0);
        Ok(Self { path: path.into(), names, width, grid, above })
    }

    pub fn len(&self) -> usize {
        self.grid.len() - self.above
    }

    /// The line in which a row starts, from 1.
    pub fn line(&self, row: usize) -> usize {
        self.grid.line(self.above + row)
    }

    /// The line after the header.
    pub fn first_line(&self) -> usize {
        self.above.checked_sub(1).map_or(1, |header| self.grid.line(header) + 1)
    }

    pub fn cells(&self, column: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        (self.above..self.grid.len()).map(move |row| unguarded(self.grid.cell(row, column)))
    }

    /// The column with the first of these plain names that the header has.
    pub fn named(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.names.iter().position(|cell| plain(cell) == *name))
    }

    /// A column as a message names it.
    pub fn title(&self, column: usize) -> String {
        match self.names.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {name:?}"),
            None => format!("column {}", column + 1),
        }
    }

    /// The column that holds the paths of pictures, by its name or by its first cell.
    pub fn paths(&self) -> Option<usize> {
        let by_content = (0..self.width).find(|&column| self.has_pictures(column));
        self.named(&STATED_KEYS).or(by_content).or(self.named(&FILES))
    }

    /// The column that is named for the role, or else the only one that is left beside `key`.
    pub fn labels(&self, role: Role, key: Option<usize>) -> Result<Option<usize>> {
        if let Some(column) = self.named(role.names()) {
            return Ok(Some(column));
        }
        let keys = [key, self.paths()];
        let mut left: Vec<_> = (0..self.width).filter(|&it| !keys.contains(&Some(it))).collect();
        if keys != [None, None] {
            left.retain(|&column| !self.is_named_as_index(column));
        }
        if left.len() > 1 {
            left.retain(|&column| !self.is_named_as_index(column) && !self.counts_rows(column));
            left.retain(|&column| self.cells(column).any(|cell| !cell.is_empty()));
        }
        match left[..] {
            [] | [_] => Ok(left.pop()),
            _ => refuse!(
                &self.path,
                "{} columns could hold the labels; name one of them {:?} in a header",
                left.len(),
                role.names()[0]
            ),
        }
    }

    pub fn has_pictures(&self, column: usize) -> bool {
        self.cells(column).next().is_some_and(has_image_extension)
    }

    pub fn distinct(&self, column: usize) -> usize {
        self.cells(column).collect::<HashSet<_>>().len()
    }

    /// Whether a column runs 0, 1, 2 or 1, 2, 3.
    pub fn counts_rows(&self, column: usize) -> bool {
        let from = |first| self.cells(column).zip(first..).all(|(cell, at)| cell.parse() == Ok(at));
        self.len() > 1 && (0usize..2).any(from)
    }

    /// Whether a column is what pandas writes for a frame whose rows have no names.
    pub fn is_unnamed_index(&self, column: usize) -> bool {
        self.is_named(column, |name| name.is_empty() || name == "unnamed0")
            && self.cells(column).all(|cell| cell.parse::<u64>().is_ok())
    }

    pub fn is_named_as_id(&self, column: usize) -> bool {
        self.is_named(column, |name| {
            name.ends_with("id") || FILES.contains(&name) || ["name", "key"].contains(&name)
        })
    }

    /// Whether a column has a name that programs give to the row numbers that they add.
    pub fn is_named_as_index(&self, column: usize) -> bool {
        self.is_named(column, |name| ["", "index", "idx", "id", "row", "unnamed0"].contains(&name))
    }

    fn is_named(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.names.get(column).is_some_and(|name| test(&plain(name)))
    }
}
