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
    let text = with_plain_line_ends(text);
    let splitter = Splitter::suiting(path, text.as_bytes(), clues);
    let (top, written) = splitter.top();
    let header = header::find(&top, clues);
    if !header.is_some_and(|row| top.row(row).any(|cell| clues.is_name(cell))) {
        refuse_other_separators(path, &top)?;
    }
    let first = header.map_or(0, |row| row + 1);
    // Counting keeps nothing, so a table that is too long is refused before it fills the memory.
    if memchr::memchr_iter(b'\n', text.as_bytes()).count() >= MAX_ITEMS
        && splitter.each(usize::MAX, |_, _, _| ()) > first + MAX_ITEMS
    {
        return Err(Error::TooManyItems(path.into()));
    }

    let Splitter { separator, quoting, .. } = splitter;
    let mut grid = rows(path, text, separator, quoting)?;
    drop_fillers(&mut grid, header, clues.may_hold_texts);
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

/// Every row that is not an empty line.
fn rows(path: &Path, text: String, separator: u8, quoting: bool) -> Result<Grid> {
    let (mut grid, rest) =
        quoted_rows(path, &Splitter { text: text.as_bytes(), separator, quoting })?;
    if rest < text.len() {
        let line = 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..rest]).count();
        grid.split(text, rest, line, separator, quoting);
    }
    Ok(grid)
}

/// The rows up to the last that needs its quotation marks, and the byte at which the rest begins.
fn quoted_rows(path: &Path, splitter: &Splitter) -> Result<(Grid, usize)> {
    let last_quote = splitter.last_needed_quote().unwrap_or(0);
    let (mut grid, mut runs_on) = (Grid::default(), None);
    let (_, end) = splitter.each_until(usize::MAX, last_quote, |line, record, written| {
        if written.is_empty() {
            grid.push_hollow(line);
        } else {
            grid.push(line, record.iter());
            runs_on = runs_on.or_else(|| has_stray_quote(record, written).then_some(line));
        }
    });
    match runs_on {
        Some(line) => refuse!(path, "a quotation mark in line {line} is never closed"),
        None => Ok((grid, end)),
    }
}

/// Drops the header where files that were joined end to end repeat it, and rows of separators alone.
/// Between two texts, such a row is an empty one.
fn drop_fillers(grid: &mut Grid, header: Option<usize>, may_hold_texts: bool) {
    let header =
        header.and_then(|place| (0..grid.len()).filter(|&row| !grid.is_hollow(row)).nth(place));
    let is_repeat = |grid: &Grid, row| {
        header.is_some_and(|it| row > it && grid.width(it) > 1 && grid.row(row).eq(grid.row(it)))
    };
    let last = (0..grid.len()).rfind(|&row| !grid.is_hollow(row) && !is_repeat(grid, row));
    grid.retain(|grid, row| match grid.is_hollow(row) {
        true => may_hold_texts && header < Some(row) && Some(row) < last,
        false => !is_repeat(grid, row),
    });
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
fn with_plain_line_ends(text: String) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text;
    }
    let (mut bytes, mut read, mut written) = (text.into_bytes(), 0, 0);
    while read < bytes.len() {
        let end = memchr::memchr(b'\r', &bytes[read..]).map_or(bytes.len(), |it| read + it);
        bytes.copy_within(read..end, written);
        (written, read) = (written + end - read, end + 1);
        if end < bytes.len() && bytes.get(read) != Some(&b'\n') {
            bytes[written] = b'\n';
            written += 1;
        }
    }
    bytes.truncate(written);
    String::from_utf8(bytes).expect("only whole characters have gone")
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
        let best = [b',', b';', b'\t'].map(|it| (it, suits(&it))).into_iter().max_by_key(|it| it.1);
        let best = best.filter(|it| it.1 != (false, false)).map(|it| it.0);
        let quoting = is_table || best.is_some();
        let quoted = Self { text, separator: best.unwrap_or(NO_SEPARATOR), quoting };
        Self { quoting: quoting && !quoted.has_literal_quotes(), ..quoted }
    }

    /// Much TSV is written without quoting. It shows in a quotation mark that no writer of quoted cells
    /// would leave, in a file whose lines are all whole rows.
    fn has_literal_quotes(&self) -> bool {
        if self.separator != b'\t' || memchr::memchr(b'"', self.text).is_none() {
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

    /// The place of the last quotation mark that does more than stand around a plain cell, as R's do.
    fn last_needed_quote(&self) -> Option<usize> {
        let is_edge =
            |byte: Option<&u8>| byte.is_none_or(|&it| it == self.separator || it == b'\n');
        let mut quotes = memchr::memchr_iter(b'"', self.text).rev().filter(|_| self.quoting);
        loop {
            let close = quotes.next()?;
            let is_plain = quotes.next().is_some_and(|open| {
                let (before, inner) = (self.text[..open].last(), &self.text[open + 1..close]);
                let is_whole = is_edge(before) && is_edge(self.text.get(close + 1));
                // A line of `""` alone is a row, which a blank line is not.
                let is_alone = inner.trim_ascii().is_empty() && before != Some(&self.separator);
                is_whole && !is_alone && memchr::memchr2(self.separator, b'\n', inner).is_none()
            });
            if !is_plain {
                return Some(close);
            }
        }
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
    fn each(&self, most: usize, take: impl FnMut(usize, &StringRecord, &[u8])) -> usize {
        self.each_until(most, usize::MAX, take).0
    }

    /// As [`each`](Self::each), but it ends with the row that has the `last` byte. Also gives that row's end.
    fn each_until(
        &self,
        most: usize,
        last: usize,
        mut take: impl FnMut(usize, &StringRecord, &[u8]),
    ) -> (usize, usize) {
        let mut reader = ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(self.separator).quoting(self.quoting);
        let (mut reader, mut record, mut rows) =
            (reader.from_reader(self.text), StringRecord::new(), 0);
        while rows < most
            && reader.position().byte() <= last as u64
            && reader.read_record(&mut record).expect("UTF-8 in memory can be read")
        {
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
        (rows, reader.position().byte() as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

        /// Lines that are split in place give the rows that the `csv` crate gives.
        #[test]
        fn both_ways_of_splitting_agree(cells in prop::collection::vec("(\"[aé ,\n]{0,2}\"|\"b\"\"\"|[aé ]{0,2}|c{70}|d{30})[,,,\n]", 1..12)) {
            let text = cells.concat();
            let splitter = Splitter { text: text.as_bytes(), separator: b',', quoting: true };
            let mut expected = Grid::default();
            splitter.each(usize::MAX, |line, record, written| match written {
                [] => expected.push_hollow(line),
                _ => expected.push(line, record.iter()),
            });
            let found = rows(Path::new("t.csv"), text.clone(), b',', true).unwrap();
            let listed = |grid: &Grid| {
                let row = |row| (grid.line(row), grid.is_hollow(row), Vec::from_iter(grid.row(row).map(String::from)));
                Vec::from_iter((0..grid.len()).map(row))
            };
            prop_assert_eq!(listed(&found), listed(&expected), "{:?}", text);
        }
    }
}
