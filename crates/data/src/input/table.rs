//! A table's header, and which of its columns hold the items and the labels.

use std::path::{Path, PathBuf};

use super::Wanted;
use super::rows::{self, HEADER_WITHIN, Row, median};
use crate::Result;
use crate::error::refuse;

/// Names of columns, the most telling first.
const KEYS: [&str; 9] =
    ["item", "path", "filepath", "imagepath", "filename", "file", "image", "photo", "picture"];
const COARSE: [&str; 8] =
    ["label", "labels", "coarse", "coarselabel", "class", "classname", "category", "target"];
const FINE: [&str; 5] = ["truth", "fine", "finelabel", "fineclass", "subclass"];
/// What programs call the row numbers that they add.
const INDEXES: [&str; 5] = ["", "index", "id", "row", "unnamed0"];

pub(super) struct Table {
    path: PathBuf,
    pub header: Option<Row>,
    pub rows: Vec<Row>,
    /// The column that names the items.
    pub key: Option<usize>,
}

impl Row {
    fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.cells.iter().position(|cell| plain(cell) == *name))
    }

    fn is_header(&self) -> bool {
        [&KEYS[..], &COARSE, &FINE].iter().any(|names| self.find(names).is_some())
    }
}

impl Table {
    /// `is_key` knows an item's name when it sees one, for tables whose header does not say.
    pub fn read(path: &Path, is_key: impl Fn(&str) -> bool) -> Result<Self> {
        let mut rows = rows::read(path, Row::is_header, &is_key)?;
        let key_of = |row: &Row| (0..row.cells.len()).find(|&column| is_key(row.cell(column)));

        // A label may be a word such as "class" too, but then it is hardly the only one of its kind.
        let width = median(rows.iter().map(|row| row.cells.len()));
        let mut top = rows.iter().take(HEADER_WITHIN).take_while(|row| key_of(row).is_none());
        let header = top.position(|row| row.is_header() && row.cells.len() >= width.min(2));
        let header = header.filter(|&at| {
            (at == 0 || width > 1) && rows[at + 1..].iter().all(|row| row.cells != rows[at].cells)
        });
        let first_item = rows.iter().take(HEADER_WITHIN).position(|row| key_of(row).is_some());
        let header = header.or(first_item.and_then(|at| at.checked_sub(1)));
        let header = header.and_then(|at| rows.drain(..=at).next_back());

        let most =
            header.as_ref().map_or(median(rows.iter().map(|row| row.written)), |it| it.cells.len());
        if let Some(Row { line, cells, .. }) = rows.iter().find(|row| row.cells.len() > most) {
            let count = cells.len();
            refuse!(
                path,
                "line {line} has too many cells ({count}); quote any that holds the separator"
            );
        }
        let key = header.as_ref().and_then(|it| it.find(&KEYS[..2]));
        let key =
            key.or(rows.first().and_then(key_of)).or(header.as_ref().and_then(|it| it.find(&KEYS)));
        Ok(Self { path: path.to_owned(), header, rows, key })
    }

    /// The column that is named for the purpose, or else the only one that is left.
    pub fn label_column(&self, wanted: Wanted) -> Result<Option<usize>> {
        let named = |names: &[&str]| self.header.as_ref().and_then(|header| header.find(names));
        let names: &[_] = if let Wanted::Coarse = wanted { &COARSE } else { &FINE };
        if let Some(column) = named(names) {
            return Ok(Some(column));
        }
        let width = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mut left: Vec<_> = (0..width).filter(|&column| Some(column) != self.key).collect();
        if self.key.is_some() {
            left.retain(|&column| !self.is_named_index(column));
        }
        if left.len() > 1 {
            left.retain(|&column| !self.is_index(column));
        }
        match left[..] {
            [] | [_] => Ok(left.pop()),
            _ => refuse!(
                &self.path,
                "{} columns could hold the labels; name one of them {:?} in a header",
                left.len(),
                names[0]
            ),
        }
    }

    /// Whether the header says outright that the key names the items.
    pub fn has_named_key(&self) -> bool {
        self.header.as_ref().is_some_and(|header| header.find(&KEYS[..2]).is_some())
    }

    pub fn is_single_column(&self) -> bool {
        self.header.iter().chain(&self.rows).all(|row| row.cells.len() == 1)
    }

    fn is_named_index(&self, column: usize) -> bool {
        self.header
            .as_ref()
            .is_some_and(|header| INDEXES.contains(&plain(header.cell(column)).as_str()))
    }

    fn is_index(&self, column: usize) -> bool {
        // The first row may be a header that was not recognised, so the second may be 0, 1 or 2.
        let rest = self.rows.get(1..).unwrap_or_default();
        let counts = |second: usize| {
            rest.iter().zip(second..).all(|(row, at)| row.cell(column) == at.to_string())
        };
        self.is_named_index(column)
            || self.rows.iter().all(|row| row.cell(column).is_empty())
            || (!rest.is_empty() && (0..3).any(counts))
    }
}

/// A column's name without case, spaces or punctuation.
fn plain(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
