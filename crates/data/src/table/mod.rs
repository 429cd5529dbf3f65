//! A table that a user saved, and what its columns hold.

mod by_columns;
mod delimited;
mod grid;
pub(crate) mod header;
mod json;
pub(crate) mod numbers;
mod typed;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::by_columns::Typed;
use self::grid::Grid;
pub use self::header::Role;
use self::header::{Clues, FILES, STATED_KEYS};
use crate::decode::has_image_extension;
use crate::guard::unguarded;
use crate::npy::{Kind, kind_of};
use crate::text::plain;
use crate::{Error, Result, npz, read_text};

const MAX_MEBIBYTES: u64 = 2048;
/// What a column is taken for is judged by so many of its cells.
pub(crate) const JUDGED: usize = 200;
/// A message lists so many columns at most.
const LISTED: usize = 12;

pub(crate) struct Table {
    pub path: PathBuf,
    /// Empty if there is no header.
    pub names: Vec<String>,
    pub width: usize,
    grid: Grid,
    /// The rows of the grid that are a title or the header.
    above: usize,
    /// Takes the place of the grid.
    typed: Option<Typed>,
}

impl Table {
    pub fn read(path: &Path, clues: Clues) -> Result<Self> {
        let mut table = Self::peek(path, clues)?;
        table.complete(&[]).map(|()| table)
    }

    /// As [`read`](Self::read), but it may have to be [completed](Self::complete).
    pub fn peek(path: &Path, clues: Clues) -> Result<Self> {
        match kind_of(path)? {
            Kind::Parquet => return Self::of_shards(path, &[path.into()]),
            Kind::Archive => return Self::of_columns(path, npz::read(path)?),
            _ => {}
        }
        let text = read_text(path, MAX_MEBIBYTES)?;
        let (grid, names, above) = if json::is_json(path, &text) {
            let (grid, names) = json::read(path, &text)?;
            (grid, names, 0)
        } else {
            let (grid, header) = delimited::read(path, text, clues)?;
            let names = header.into_iter().flat_map(|row| grid.row(row)).map(Into::into).collect();
            (grid, names, header.map_or(0, |row| row + 1))
        };
        let width = (above..grid.len()).map(|row| grid.width(row)).max().unwrap_or(0);
        Ok(Self { path: path.into(), names, width, grid, above, typed: None })
    }

    fn typed(path: &Path, names: Vec<String>, typed: Typed) -> Self {
        Self {
            path: path.into(),
            width: names.len(),
            names,
            grid: Grid::default(),
            above: 0,
            typed: Some(typed),
        }
    }

    pub fn len(&self) -> usize {
        self.typed.as_ref().map_or(self.grid.len() - self.above, |it| it.rows)
    }

    /// The line in which a row starts, from 1.
    pub fn line(&self, row: usize) -> usize {
        if self.typed.is_some() { row + 1 } else { self.grid.line(self.above + row) }
    }

    /// The line after the header.
    pub fn first_line(&self) -> usize {
        self.above.checked_sub(1).map_or(1, |header| self.grid.line(header) + 1)
    }

    pub fn cells(&self, column: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(move |row| self.cell(row, column))
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        match &self.typed {
            Some(typed) => typed.columns[column].cell(row),
            None => unguarded(self.grid.cell(self.above + row, column)),
        }
    }

    /// The column with the first of these plain names that the header has.
    pub fn named(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.names.iter().position(|cell| plain(cell) == *name))
    }

    /// The column that the caller has named in this field of its `Columns`.
    pub fn called(&self, name: &str, field: &'static str) -> Result<usize> {
        let column = self.names.iter().position(|own| own == name).or(self.named(&[&plain(name)]));
        column.ok_or_else(|| self.doubt(field, format!("it has no column {name:?}")))
    }

    /// The error for a column that cannot be told, with the names that there are to choose from.
    pub fn doubt(&self, field: &'static str, cause: String) -> Error {
        let cause = match self.names.is_empty() {
            true => {
                format!("{cause}; it needs a header, and its first row is {:?}", self.first_row())
            }
            false if self.names.len() <= 2 * LISTED => {
                format!("{cause}; its columns are {:?}", self.names)
            }
            false => {
                let (first, last) =
                    (&self.names[..LISTED], &self.names[self.names.len() - LISTED..]);
                format!(
                    "{cause}; its {} columns begin {first:?} and end {last:?}",
                    self.names.len()
                )
            }
        };
        Error::WhichColumn { path: self.path.clone(), field, cause }
    }

    fn first_row(&self) -> Vec<String> {
        let cells = (0..self.grid.len().min(1)).flat_map(|row| self.grid.row(row)).take(LISTED);
        cells.map(|cell| cell.chars().take(40).collect()).collect()
    }

    /// Forgets a header below a row that is as wide, since that may well be an item.
    pub fn distrust_title(&mut self) {
        if (1..self.above).any(|row| self.grid.width(row - 1) >= self.names.len()) {
            (self.names, self.above) = (Vec::new(), 0);
        }
    }

    /// Takes the first row as the header, if there is none and it passes the test.
    pub fn find_header(&mut self, is_header: impl FnOnce(&[&str]) -> bool) {
        let first: Vec<_> =
            (0..self.grid.len().min(1)).flat_map(|row| self.grid.row(row)).collect();
        if self.names.is_empty() && is_header(&first) {
            (self.names, self.above) = (first.into_iter().map(Into::into).collect(), 1);
        }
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

    /// The column of this `name`, or one named for the role, or else the only one beside the `keys`.
    pub fn labels(&self, role: Role, name: Option<&str>, keys: &[usize]) -> Result<Option<usize>> {
        if let Some(name) = name {
            return self.called(name, role.field()).map(Some);
        } else if let Some(column) = self.named(role.names()) {
            return Ok(Some(column));
        }
        let keys = [keys, self.paths().as_slice()].concat();
        let mut left: Vec<_> =
            (0..self.width).filter(|&it| !keys.contains(&it) && !self.is_bulky(it)).collect();
        if !keys.is_empty() {
            left.retain(|&column| !self.is_named_as_index(column));
        }
        if left.len() > 1 {
            left.retain(|&column| !self.is_named_as_index(column) && !self.counts_rows(column));
            left.retain(|&column| self.cells(column).any(|cell| !cell.is_empty()));
        }
        match left[..] {
            [] | [_] => Ok(left.pop()),
            _ => {
                let (count, name) = (left.len(), role.field());
                Err(self.doubt(
                    name,
                    format!(
                        "{count} columns could hold the labels, of which none is named {name:?}"
                    ),
                ))
            }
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
        self.is_named(column, |name| name.is_empty() || name.starts_with("unnamed0"))
            && self.cells(column).all(|cell| cell.parse::<u64>().is_ok())
    }

    pub fn is_named_as_id(&self, column: usize) -> bool {
        self.is_named(column, |name| {
            name.ends_with("id") || FILES.contains(&name) || ["name", "key"].contains(&name)
        })
    }

    /// Whether a column has a name that programs give to the row numbers that they add.
    pub fn is_named_as_index(&self, column: usize) -> bool {
        self.is_named(column, |name| {
            ["", "index", "idx", "id", "row"].contains(&name) || name.starts_with("unnamed0")
        })
    }

    fn is_named(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.names.get(column).is_some_and(|name| test(&plain(name)))
    }
}
