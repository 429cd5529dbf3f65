//! Tables with commas, semicolons or tabs, as spreadsheets, scripts and people save them.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use super::grid::{Grid, median};
use super::header::{self, Clues, HEADER_WITHIN, is_column_name};
use crate::decode::has_image_extension;
use crate::files::format_extension;
use crate::{Error, MAX_ITEMS, Result, refuse};

/// The rows by which the separator and the header are told.
pub(super) const TOP: usize = 10 * HEADER_WITHIN;
/// Text never holds this, so it leaves each line in one piece.
const NO_SEPARATOR: u8 = 0;

/// The rows of `text`, and the one that is its header.
pub(super) fn read(path: &Path, text: String, clues: Clues) -> Result<(Grid, Option<usize>)> {
    let text = &with_plain_line_ends(text);
    let splitter = Splitter::suiting(path, text, clues);
    let (top, written) = splitter.top();
    let header = header::find(&top, clues);
    if !header.is_some_and(|row| top.row(row).any(|cell| clues.is_name(cell))) {
        refuse_other_separators(path, &top)?;
    }
    let first = header.map_or(0, |row| row + 1);
    // Counting keeps nothing, so a table that is too long is refused before it fills the memory.
    if text.iter().filter(|&&byte| byte == b'\n').count() >= MAX_ITEMS
        && splitter.each(usize::MAX, |_, _, _| ()) > first + MAX_ITEMS
    {
        return Err(Error::TooManyItems(path.into()));
    }

    // Files that were joined end to end repeat their header.
    let is_header = |record: &StringRecord| {
        header
            .is_some_and(|row| top.width(row) > 1 && record.iter().map(str::trim).eq(top.row(row)))
    };
    let (mut grid, mut runs_on, mut blank_rows) = (Grid::default(), None, Vec::new());
    splitter.each(usize::MAX, |line, record, written| {
        let is_below_header = grid.len() >= first;
        if written.is_empty() {
            blank_rows.extend((clues.may_hold_texts && is_below_header).then_some(line));
        } else if !(is_below_header && is_header(record)) {
            blank_rows.drain(..).for_each(|line| grid.push(line, std::iter::empty()));
            grid.push(line, record.iter());
            runs_on = runs_on.or_else(|| has_stray_quote(record, written).then_some(line));
        }
    });
    if let Some(line) = runs_on {
        refuse!(path, "a quotation mark in line {line} is never closed");
    }
    let most = header.map_or(written, |row| grid.width(row));
    if let Some(row) = (first..grid.len()).find(|&row| grid.width(row) > most) {
        let (line, count) = (grid.line(row), grid.width(row));
        refuse!(
            path,
            "line {line} has too many cells ({count}); quote any that holds the separator"
        );
    }
    Ok((grid, header))
}

/// Whether a cell has swallowed the next lines, and is not one that was quoted to hold them.
fn has_stray_quote(record: &StringRecord, written: &[u8]) -> bool {
    let is_written = |cell: &str| {
        String::from_utf8_lossy(written).contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
    };
    // Much TSV is written without quoting, and a text may start with a quotation mark.
    let is_row = |line: &[u8]| line.split(|&it| it == b'\t').count() == record.len().max(2);
    let are_rows = || written.trim_ascii_end().split(|&it| it == b'\n').all(is_row);
    record.as_slice().contains('\n')
        && record.iter().any(|cell| cell.contains('\n') && (!is_written(cell) || are_rows()))
}

/// In place, since the text may be most of the memory.
fn with_plain_line_ends(text: String) -> Vec<u8> {
    let (mut bytes, mut previous) = (text.into_bytes(), 0);
    if bytes.contains(&b'\r') {
        bytes.retain_mut(|byte| {
            let pair = [std::mem::replace(&mut previous, *byte), *byte];
            *byte = if *byte == b'\r' { b'\n' } else { *byte };
            pair != *b"\r\n"
        });
    }
    bytes
}

/// Each line of such a file would otherwise become a class of its own.
fn refuse_other_separators(path: &Path, top: &Grid) -> Result<()> {
    let is_joined = |row: usize| {
        let cell = top.cell(row, 0);
        let has_picture =
            !has_image_extension(cell) && cell.split([' ', '|']).any(has_image_extension);
        has_picture || (row == 0 && cell.contains('|') && cell.split('|').any(is_column_name))
    };
    let is_narrow = (0..top.len()).all(|row| top.width(row) == 1);
    if is_narrow
        && top.len() > 0
        && (is_joined(top.len() - 1) || (top.cell(0, 0).contains('|') && is_joined(0)))
    {
        refuse!(path, "its columns are split by spaces or bars; use commas, semicolons or tabs");
    }
    Ok(())
}

struct Splitter<'a> {
    text: &'a [u8],
    separator: u8,
    quoting: bool,
}

impl<'a> Splitter<'a> {
    /// Where the file's name does not say that it is a table, commas may belong to the labels.
    fn suiting(path: &Path, text: &'a [u8], clues: Clues) -> Self {
        let extension = format_extension(path);
        let is_table = extension == "csv" || extension == "tsv";
        let suits = |&separator: &u8| {
            let (top, written) = Self { text, separator, quoting: true }.top();
            let is_known = |row| {
                top.width(row) > 1
                    && top.row(row).any(|cell| clues.is_name(cell) || (clues.is_key)(cell))
            };
            // Below a header of one column, a semicolon is a part of a text.
            let is_narrow = top.len() > 0 && top.width(0) == 1 && clues.is_name(top.cell(0, 0));
            (
                (0..top.len()).any(is_known),
                written > 1
                    && (is_table || separator == b'\t')
                    && !(is_narrow && clues.may_hold_texts),
            )
        };
        // The last of several that suit equally is taken.
        let best = [b',', b';', b'\t'].into_iter().max_by_key(suits);
        let best = best.filter(|separator| suits(separator) != (false, false));
        let quoting = is_table || best.is_some();
        let quoted = Self { text, separator: best.unwrap_or(NO_SEPARATOR), quoting };
        Self { quoting: quoting && !quoted.has_literal_quotes(), ..quoted }
    }

    /// Much TSV is written without quoting. It shows in a quotation mark that no writer of quoted cells
    /// would leave, in a file whose lines are all whole rows.
    fn has_literal_quotes(&self) -> bool {
        if self.separator != b'\t' || !self.text.contains(&b'"') {
            return false;
        }
        let lines = self.text.split(|&it| it == b'\n').filter(|line| !line.is_empty());
        let mut rows = lines.map(|line| line.split(|&it| it == b'\t'));
        let is_literal = |cell: &[u8]| match cell.trim_ascii_end() {
            [b'"', inner @ .., b'"'] => {
                inner.chunk_by(|a, b| a == b).any(|run| run[0] == b'"' && run.len() % 2 == 1)
            }
            other => other.starts_with(b"\""),
        };
        let mut widths = rows.clone().map(Iterator::count);
        let first = widths.next();
        widths.all(|width| Some(width) == first) && rows.any(|mut cells| cells.any(is_literal))
    }

    /// The first rows, and how many cells most of them were written with, blank ones included.
    fn top(&self) -> (Grid, usize) {
        let (mut grid, mut written) = (Grid::default(), Vec::new());
        self.each(TOP, |line, record, bytes| {
            if !bytes.is_empty() {
                grid.push(line, record.iter());
                written.push(record.len());
            }
        });
        (grid, median(written.into_iter()))
    }

    /// Hands `take` up to `most` rows that are not blank, each with its line and its bytes, and
    /// counts them. A row of separators alone is handed over with no bytes, and is not counted.
    fn each(&self, most: usize, mut take: impl FnMut(usize, &StringRecord, &[u8])) -> usize {
        let mut reader = ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(self.separator).quoting(self.quoting);
        let (mut reader, mut record, mut rows) =
            (reader.from_reader(self.text), StringRecord::new(), 0);
        while rows < most && reader.read_record(&mut record).expect("UTF-8 in memory can be read") {
            // A record's position is that of the blank lines before it.
            let (line, byte) = record.position().map_or((0, 0), |it| (it.line(), it.byte()));
            let blanks = self.text[byte as usize..].iter().take_while(|&&it| it == b'\n').count();
            // Excel reads and writes a first line such as `sep=;`.
            let is_hint = line == 1 && record.as_slice().starts_with("sep=");
            let written = &self.text[byte as usize + blanks..reader.position().byte() as usize];
            // That is how pandas writes an empty cell in a table of one column.
            let is_blank = record.as_slice().trim().is_empty() && written.trim_ascii() != b"\"\"";
            if !is_hint && !is_blank {
                take(line as usize + blanks, &record, written);
                rows += 1;
            } else if is_blank && record.len() > 1 {
                take(line as usize + blanks, &record, &[]);
            }
        }
        rows
    }
}
