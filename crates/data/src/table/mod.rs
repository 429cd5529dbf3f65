//! A table that a user saved or handed over, as named, typed columns.
//!
//! Every format ends in a [`Table`]. It says what each column holds, its [`Kind`], but not what the
//! column is for: that is for [`roles`](crate::roles) to say.

pub(crate) mod dates;
mod delimited;
mod grid;
pub(crate) mod header;
mod json;
mod kind;
mod labels;
mod measures;
pub(crate) mod notation;
pub(crate) mod numbers;
pub(crate) mod plain_columns;
mod store;
mod typed;
mod vectors;
mod workbook;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::grid::{Grid, MAX_MEBIBYTES};
pub use self::header::Role;
use self::header::{Clues, FILES, STATED_KEYS};
pub(crate) use self::kind::{JUDGED, Kind};
use self::store::Typed;
use crate::decode::has_image_extension;
use crate::guard::unguarded;
use crate::npy::{self, kind_of};
use crate::text::{is_missing, plain};
use crate::{Error, Result, npz, read_text};

/// A message lists so many columns at most.
const LISTED: usize = 12;
/// A list of more numbers than this is not written out as text.
const LONGEST_SHOWN: usize = 7;

#[derive(Default)]
pub(crate) struct Table {
    pub path: PathBuf,
    /// Empty if there is no header.
    pub names: Vec<String>,
    /// One for each column.
    pub kinds: Vec<Kind>,
    pub width: usize,
    /// What its file holds that was not read.
    pub warnings: Vec<String>,
    pub is_json: bool,
    /// The columns of each [`plain`] name.
    by_name: HashMap<String, Vec<usize>>,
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
        let mut table = Self { path: path.into(), ..Self::default() };
        let header = match kind_of(path)? {
            _ if workbook::is_workbook(path) => {
                let warning;
                (table.grid, warning) = workbook::read(path)?;
                table.warnings.extend(warning);
                header::find(&table.grid.top(delimited::TOP), clues)
            }
            npy::Kind::Parquet => return Self::of_shards(path, &[path.into()]),
            npy::Kind::Archive => return Self::of_columns(path, npz::read(path)?),
            _ => match read_text(path, MAX_MEBIBYTES)? {
                text if json::is_json(path, &text) => {
                    let (grid, names) = json::read(path, &text)?;
                    return Ok(Self { grid, is_json: true, ..table }.with_names(names));
                }
                text => {
                    let header;
                    (table.grid, header) = delimited::read(path, text, clues)?;
                    header
                }
            },
        };
        table.set_header(header);
        table.drop_units();
        Ok(table)
    }

    /// A laboratory's table may have a row of units below its header.
    fn drop_units(&mut self) {
        if self.names.is_empty() || self.len() == 0 {
            return;
        }
        let filled = (0..self.width).filter(|&column| !self.cell(0, column).is_empty());
        let is_unit = |column: usize| {
            let cell = self.cell(0, column);
            let is_value = is_missing(cell) || cell == "NA" || notation::any_number(cell).is_some();
            self.kinds[column].is_number() && !is_value
        };
        if filled.clone().count() > 1 && filled.clone().all(is_unit) {
            let (line, above) = (self.line(0), self.above);
            self.warnings
                .push(format!("line {line} has no number, and is taken as a row of units"));
            self.grid.retain(|_, row| row != above);
        }
    }

    fn set_header(&mut self, row: Option<usize>) {
        let names = row.into_iter().flat_map(|row| self.grid.row(row)).map(Into::into).collect();
        self.above = row.map_or(0, |row| row + 1);
        *self = std::mem::take(self).with_names(names);
    }

    /// Finishes a table whose cells are there.
    fn with_names(mut self, mut names: Vec<String>) -> Self {
        let widths = (self.above..self.grid.len()).map(|row| self.grid.width(row));
        self.width = widths.fold(names.len(), usize::max);
        if !names.is_empty() {
            names.resize(self.width, String::new());
        }
        self.by_name.clear();
        for (column, name) in names.iter().enumerate() {
            self.by_name.entry(plain(name)).or_default().push(column);
        }
        self.names = names;
        self.kinds = (0..self.width).into_par_iter().map(|column| self.judge(column)).collect();
        self
    }

    fn judge(&self, column: usize) -> Kind {
        match self.shards() {
            Some(shards) if shards.is_binary(column) => Kind::Bytes,
            _ => Kind::of(self.cells(column).take(self.known(column))),
        }
    }

    pub fn len(&self) -> usize {
        self.typed.as_ref().map_or(self.grid.len() - self.above, |it| it.rows)
    }

    /// A column's name, which is blank if it has none.
    pub fn name(&self, column: usize) -> &str {
        self.names.get(column).map_or("", String::as_str)
    }

    /// Whether a column is too bulky to be text: bytes, or a long list of numbers.
    pub fn is_bulky(&self, column: usize) -> bool {
        self.kinds[column] == Kind::Bytes || self.kinds[column].width() > LONGEST_SHOWN
    }

    /// Whether a row has nothing but separators.
    pub fn is_blank_row(&self, row: usize) -> bool {
        self.typed.is_none() && self.grid.width(self.above + row) == 0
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
        names.iter().find_map(|&name| Some(self.by_name.get(name)?[0]))
    }

    /// The column of this very name, or else the only one that differs in case or punctuation.
    pub fn find(&self, name: &str) -> Option<usize> {
        let alike = self.by_name.get(&plain(name))?;
        let exact = alike.iter().find(|&&column| self.names[column] == name);
        exact.or(alike.first().filter(|_| alike.len() == 1 && !plain(name).is_empty())).copied()
    }

    /// The column that the caller has named in this field of its `Columns`.
    pub fn called(&self, name: &str, field: &'static str) -> Result<usize> {
        self.find(name).ok_or_else(|| self.doubt(&[field], format!("it has no column {name:?}")))
    }

    /// The error for a column that cannot be told, with the names that there are to choose from.
    /// Each of the `fields` of `Columns` would settle it.
    pub fn doubt(&self, fields: &[&'static str], cause: String) -> Error {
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
        let cause = self.warnings.iter().fold(cause, |cause, warning| cause + "; " + warning);
        Error::WhichColumn { path: self.path.clone(), fields: fields.into(), cause }
    }

    fn first_row(&self) -> Vec<String> {
        let cells = (0..self.grid.len().min(1)).flat_map(|row| self.grid.row(row)).take(LISTED);
        cells.map(|cell| cell.chars().take(40).collect()).collect()
    }

    /// Forgets a header below a row that is as wide, since that may well be an item.
    pub fn distrust_title(&mut self) {
        if (1..self.above).any(|row| self.grid.width(row - 1) >= self.names.len()) {
            self.set_header(None);
        }
    }

    /// Takes the first row as the header, if there is none and it passes the test.
    pub fn find_header(&mut self, is_header: impl FnOnce(&[&str]) -> bool) {
        let first: Vec<_> =
            (0..self.grid.len().min(1)).flat_map(|row| self.grid.row(row)).collect();
        if self.names.is_empty() && is_header(&first) {
            self.set_header(Some(0));
        }
    }

    /// A column as a message names it.
    pub fn title(&self, column: usize) -> String {
        match self.names.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {name:?}"),
            None => format!("column {}", column + 1),
        }
    }

    /// Some columns as a message names them.
    pub fn titles(&self, columns: &[usize]) -> String {
        match columns {
            &[only] => self.title(only),
            _ => {
                format!("columns {}", crate::text::quoted(columns.iter().map(|&it| self.name(it))))
            }
        }
    }

    /// The column that holds the paths of pictures, by its name or by its first cell.
    pub fn paths(&self) -> Option<usize> {
        let by_content = (0..self.width).find(|&column| self.has_pictures(column));
        self.named(&STATED_KEYS).or(by_content).or(self.named(&FILES))
    }

    pub fn has_pictures(&self, column: usize) -> bool {
        self.cells(column).next().is_some_and(has_image_extension)
    }

    /// Whether most of a column's cells that are not blank pass a test.
    pub fn is_mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        let cells = self.cells(column).filter(|cell| !cell.is_empty()).take(JUDGED);
        2 * cells.clone().filter(|cell| test(cell)).count() > cells.count()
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
        }) && self.kinds[column] != Kind::Reals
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
