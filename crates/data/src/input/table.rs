//! Tables of text, as spreadsheets, scripts and people save them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::text::unguarded;
use super::{MAX_ITEMS, Wanted};
use crate::error::refuse;
use crate::{Error, Result};

const MAX_BYTES: u64 = 2 << 30;
/// A header may stand below a title, within this many rows.
const HEADER_WITHIN: usize = 10;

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

pub(super) struct Row {
    pub line: u64,
    cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| unguarded(cell))
    }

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
        let text = read_text(path)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let mut rows = parse(path, &text, extension == "csv" || extension == "tsv", &is_key)?;
        let key_of = |row: &Row| (0..row.cells.len()).find(|&column| is_key(row.cell(column)));

        // A label may be a word such as "class" too, but then it is hardly the only one of its kind.
        let width = usual_width(&rows);
        let mut top = rows.iter().take(HEADER_WITHIN).take_while(|row| key_of(row).is_none());
        let header = top.position(|row| row.is_header() && row.cells.len() >= width.min(2));
        let header = header.filter(|&at| {
            (at == 0 || width > 1) && rows[at + 1..].iter().all(|row| row.cells != rows[at].cells)
        });
        let first_item = rows.iter().take(HEADER_WITHIN).position(|row| key_of(row).is_some());
        let header = header.or(first_item.and_then(|at| at.checked_sub(1)));
        let header = header.and_then(|at| rows.drain(..=at).next_back());

        if let Some(Row { line, cells }) = rows.iter().find(|row| {
            row.cells.len() > header.as_ref().map_or(width, |header| header.cells.len())
        }) {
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
        let names = match wanted {
            Wanted::Coarse => COARSE.to_vec(),
            Wanted::Fine => [&FINE[..], &COARSE].concat(),
        };
        if let Some(column) = self.header.as_ref().and_then(|header| header.find(&names)) {
            return Ok(Some(column));
        }
        let width = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mut left: Vec<_> = (0..width).filter(|&column| Some(column) != self.key).collect();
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

    pub fn is_single_column(&self) -> bool {
        self.header.iter().chain(&self.rows).all(|row| row.cells.len() == 1)
    }

    fn is_index(&self, column: usize) -> bool {
        let is_named = |header: &Row| INDEXES.contains(&plain(header.cell(column)).as_str());
        let counts = |first: usize| {
            let mut rows = self.rows.iter().rev().zip((first..first + self.rows.len()).rev());
            // The first row may be a header that was not recognised.
            rows.by_ref()
                .take(self.rows.len().max(2) - 1)
                .all(|(row, at)| row.cell(column) == at.to_string())
        };
        self.header.as_ref().is_some_and(is_named)
            || self.rows.iter().all(|row| row.cell(column).is_empty())
            || counts(0)
            || counts(1)
    }
}

fn read_text(path: &Path) -> Result<String> {
    let failed = |error| Error::file(path, error);
    let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    if file.metadata().map_err(failed)?.len() > MAX_BYTES {
        refuse!(path, "it is larger than the limit of {MAX_BYTES} bytes for a table");
    }
    file.take(MAX_BYTES).read_to_end(&mut bytes).map_err(failed)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => {
            Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
        }
        _ => refuse!(path, "it is not UTF-8 text; in a spreadsheet, save it as \"CSV UTF-8\""),
    }
}

/// The rows that are not blank, split at whichever separator suits the first ones best. Where the
/// file's name does not say that it is a table, commas may belong to the labels.
fn parse(
    path: &Path,
    text: &str,
    is_table: bool,
    is_key: impl Fn(&str) -> bool,
) -> Result<Vec<Row>> {
    let suits = |separator: u8| {
        let rows: Vec<_> =
            split(text, separator, true).take(10 * HEADER_WITHIN).flatten().collect();
        let is_known = |row: &Row| row.is_header() || row.cells.iter().any(|cell| is_key(cell));
        let is_known = rows.iter().any(|row| row.cells.len() > 1 && is_known(row));
        let is_wide = usual_width(&rows) > 1 && (is_table || separator == b'\t');
        (is_known, is_wide)
    };
    // The last of several that suit equally is taken.
    let best = [b'|', b',', b';', b'\t'].into_iter().max_by_key(|&separator| suits(separator));
    let separator = best.filter(|&separator| suits(separator) != (false, false));
    let rows = split(text, separator.unwrap_or(0), is_table || separator.is_some());
    let rows: Vec<_> = rows
        .take(MAX_ITEMS + HEADER_WITHIN)
        .collect::<Result<_, _>>()
        .map_err(|it| Error::file(path, it))?;
    if rows.len() == MAX_ITEMS + HEADER_WITHIN {
        refuse!(path, "it has more rows than the limit of {MAX_ITEMS}");
    }
    if let Some(row) =
        rows.last().filter(|row| row.cells.last().is_some_and(|it| it.contains('\n')))
    {
        refuse!(path, "a quotation mark in line {} is never closed", row.line);
    }
    Ok(rows)
}

fn split(text: &str, separator: u8, quoting: bool) -> impl Iterator<Item = csv::Result<Row>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator).quoting(quoting);
    let row = |record: csv::StringRecord| {
        let mut cells: Vec<_> = record.iter().map(|cell| cell.trim().to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        // A record's position is that of the blank lines before it.
        let (line, byte) = record.position().map_or((0, 0), |it| (it.line(), it.byte() as usize));
        let blanks = text[byte..].bytes().take_while(|&byte| byte == b'\n').count();
        Row { line: line + blanks as u64, cells }
    };
    let rows =
        reader.from_reader(text.as_bytes()).into_records().map(move |record| record.map(row));
    // Excel reads and writes a first line such as `sep=;`.
    let is_hint = |row: &Row| row.line == 1 && row.cells[0].starts_with("sep=");
    rows.filter(move |row| !row.as_ref().is_ok_and(|row| row.cells.is_empty() || is_hint(row)))
}

fn usual_width(rows: &[Row]) -> usize {
    let mut widths: Vec<_> = rows.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    widths.get(widths.len() / 2).copied().unwrap_or(0)
}

/// A column's name without case, spaces or punctuation.
fn plain(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
