//! Rows of cells, from text as spreadsheets, scripts and people save it.

use std::path::Path;

use super::guard::unguarded;
use super::{MAX_ITEMS, read_text};
use crate::error::refuse;
use crate::{Error, Result};

const MAX_MEBIBYTES: u64 = 2048;
/// A header may stand below a title, within this many rows.
pub(super) const HEADER_WITHIN: usize = 10;

pub(super) struct Row {
    pub line: u64,
    /// Up to the last that is not blank.
    pub cells: Vec<String>,
    /// The number of cells, with the blank ones at the end.
    pub written: usize,
    /// Whether the last cell runs over the end of its line.
    runs_on: bool,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| unguarded(cell))
    }
}

/// The rows that are not blank, split at whichever separator suits the first ones best. Where the
/// file's name does not say that it is a table, commas may belong to the labels.
pub(super) fn read(
    path: &Path,
    is_header: impl Fn(&Row) -> bool,
    is_key: impl Fn(&str) -> bool,
) -> Result<Vec<Row>> {
    let text = &read_text(path, MAX_MEBIBYTES)?.replace("\r\n", "\n").replace('\r', "\n");
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_table = extension == "csv" || extension == "tsv";
    let suits = |separator: u8| {
        let rows: Vec<_> =
            split(text, separator, true).take(10 * HEADER_WITHIN).flatten().collect();
        if separator == b' ' {
            // Only as in `cat/1.jpg 0`, the lists of Caffe and ImageNet.
            return (rows.iter().all(|row| row.cells.len() == 2 && is_key(&row.cells[0])), false);
        }
        let is_known = |row: &Row| is_header(row) || row.cells.iter().any(|cell| is_key(cell));
        let is_wide =
            median(rows.iter().map(|row| row.written)) > 1 && (is_table || separator == b'\t');
        (rows.iter().any(|row| row.cells.len() > 1 && is_known(row)), is_wide)
    };
    // The last of several that suit equally is taken.
    let best =
        [b' ', b'|', b',', b';', b'\t'].into_iter().max_by_key(|&separator| suits(separator));
    let separator = best.filter(|&separator| suits(separator) != (false, false));
    let rows = split(text, separator.unwrap_or(0), is_table || separator.is_some());
    let rows: Vec<_> = rows
        .take(MAX_ITEMS + HEADER_WITHIN)
        .collect::<Result<_, _>>()
        .map_err(|it| Error::file(path, it))?;
    if rows.len() == MAX_ITEMS + HEADER_WITHIN {
        refuse!(path, "it has more rows than the limit of {MAX_ITEMS}");
    }
    if let Some(row) = rows.last().filter(|row| row.runs_on) {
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
        let runs_on = record.iter().next_back().is_some_and(|cell| cell.contains('\n'));
        Row { line: line + blanks as u64, cells, written: record.len(), runs_on }
    };
    let rows =
        reader.from_reader(text.as_bytes()).into_records().map(move |record| record.map(row));
    // Excel reads and writes a first line such as `sep=;`.
    let is_hint = |row: &Row| row.line == 1 && row.cells[0].starts_with("sep=");
    rows.filter(move |row| !row.as_ref().is_ok_and(|row| row.cells.is_empty() || is_hint(row)))
}

pub(super) fn median(widths: impl Iterator<Item = usize>) -> usize {
    let mut widths: Vec<_> = widths.collect();
    widths.sort_unstable();
    widths.get(widths.len() / 2).copied().unwrap_or(0)
}
