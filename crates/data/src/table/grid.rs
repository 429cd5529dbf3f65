//! Rows of cells, as a file has them.

use std::ops::Range;

use rayon::prelude::*;

/// The limit of a table in text, whose places must fit in 32 bits.
pub(super) const MAX_MEBIBYTES: u64 = 2048;
/// One task splits so many bytes of lines.
const TASK: usize = 1 << 20;

/// Each row ends with its last cell that is not blank.
#[derive(Default)]
pub(crate) struct Grid {
    /// Cells that were [pushed](Self::push), each with a byte after it.
    copies: Block,
    /// A file's own text, of which some lines were [split](Self::split) where they lie.
    source: String,
    is_quoted: bool,
    /// Where their cells start, for each task that did so.
    splits: Vec<Vec<u32>>,
    rows: Vec<Row>,
}

#[derive(Default)]
struct Block {
    text: String,
    starts: Vec<u32>,
}

/// Its cells start at `width + 1` places from the `first`, of which the last is past its end.
#[derive(Clone, Copy)]
struct Row {
    line: u32,
    /// Which of the splits has those places, unless it was copied.
    split: Option<u32>,
    first: u32,
    width: u32,
    /// Whether it has separators and nothing else.
    is_hollow: bool,
}

impl Grid {
    pub fn push<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) {
        let Block { text, starts } = &mut self.copies;
        let (first, mut width) = (starts.len(), 0);
        starts.push(text.len() as u32);
        for cell in cells.map(str::trim) {
            text.push_str(cell);
            text.push('\n');
            starts.push(text.len() as u32);
            width = if cell.is_empty() { width } else { starts.len() - first - 1 };
        }
        // A sparse table may have far more blank cells than its file has bytes.
        starts.truncate(first + width + 1);
        text.truncate(starts[first + width] as usize);
        self.rows.push(Row {
            line: line as u32,
            split: None,
            first: first as u32,
            width: width as u32,
            is_hollow: false,
        });
    }

    /// Adds a row that has separators and nothing else.
    pub fn push_hollow(&mut self, line: usize) {
        self.rows.push(Row { line: line as u32, split: None, first: 0, width: 0, is_hollow: true });
    }

    /// Adds the lines of `source` from a byte on. The first has this number. With `quoting` a
    /// cell may be quoted, but holds no separator or mark. They are split on all threads, and not copied.
    pub fn split(
        &mut self,
        source: String,
        from: usize,
        mut line: usize,
        separator: u8,
        quoting: bool,
    ) {
        let (mut tasks, mut start) = (Vec::new(), from);
        while start < source.len() {
            let far = source.len().min(start + TASK);
            let end = memchr::memchr(b'\n', &source.as_bytes()[far..])
                .map_or(source.len(), |it| far + it + 1);
            tasks.push(start..end);
            start = end;
        }
        let done: Vec<_> = tasks
            .into_par_iter()
            .map(|bytes| split_lines(&source, bytes, separator, quoting))
            .collect();
        for ((starts, rows, lines), split) in done.into_iter().zip(0..) {
            self.rows.extend(rows.into_iter().map(|row| Row {
                line: row.line + line as u32,
                split: Some(split),
                ..row
            }));
            self.splits.push(starts);
            line += lines;
        }
        (self.source, self.is_quoted) = (source, quoting);
    }

    /// Keeps the rows that pass a test.
    pub fn retain(&mut self, mut test: impl FnMut(&Self, usize) -> bool) {
        self.rows =
            (0..self.len()).filter(|&row| test(self, row)).map(|row| self.rows[row]).collect();
    }

    /// A copy of its first rows.
    pub fn top(&self, rows: usize) -> Self {
        let mut top = Self::default();
        (0..self.len().min(rows)).for_each(|row| top.push(self.line(row), self.row(row)));
        top
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn copied_bytes(&self) -> usize {
        self.copies.text.len()
    }

    /// The line of the file in which a row starts, from 1.
    pub fn line(&self, row: usize) -> usize {
        self.rows[row].line as usize
    }

    pub fn width(&self, row: usize) -> usize {
        self.rows[row].width as usize
    }

    pub fn is_hollow(&self, row: usize) -> bool {
        self.rows[row].is_hollow
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.view(row).cell(column).trim()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        let view = self.view(row);
        (0..self.width(row)).map(move |column| view.cell(column).trim())
    }

    /// For reading many cells of one row.
    pub fn view(&self, row: usize) -> View<'_> {
        let Row { split, first, width, .. } = self.rows[row];
        let (text, starts) = match split {
            Some(split) => (&self.source, &self.splits[split as usize]),
            None => (&self.copies.text, &self.copies.starts),
        };
        View {
            text,
            starts: starts.get(first as usize..=(first + width) as usize).unwrap_or_default(),
            is_quoted: self.is_quoted && split.is_some(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    text: &'a str,
    starts: &'a [u32],
    is_quoted: bool,
}

impl<'a> View<'a> {
    /// It may have spaces around it.
    pub fn cell(self, column: usize) -> &'a str {
        let Some(&[start, next]) = self.starts.get(column..column + 2) else { return "" };
        let cell = &self.text[start as usize..next as usize - 1];
        if self.is_quoted && cell.starts_with('"') { cell.trim_matches('"') } else { cell }
    }
}

/// Where the cells of some whole lines start, their rows, and how many lines they are. Empty lines
/// give no rows.
fn split_lines(
    source: &str,
    bytes: Range<usize>,
    separator: u8,
    is_quoted: bool,
) -> (Vec<u32>, Vec<Row>, usize) {
    let (mut starts, mut rows, mut lines, mut start) = (Vec::new(), Vec::new(), 0, bytes.start);
    for line in source[bytes].split_terminator('\n') {
        let first = starts.len();
        starts.push(start as u32);
        push_separators(line.as_bytes(), separator, start + 1, &mut starts);
        start += line.len() + 1;
        starts.push(start as u32);

        let (view, cells) =
            (View { text: source, starts: &starts[first..], is_quoted }, starts.len() - first - 1);
        let width = (0..cells)
            .rfind(|&column| !view.cell(column).trim().is_empty())
            .map_or(0, |last| last + 1);
        if width > 0 || cells > 1 {
            rows.push(Row {
                line: lines as u32,
                split: None,
                first: first as u32,
                width: width as u32,
                is_hollow: width == 0,
            });
        }
        lines += 1;
    }
    (starts, rows, lines)
}

/// Pushes the place of each separator, plus an `offset`. A cell has about ten bytes, so a search for
/// each would spend its time starting. This makes a mask of 64 bytes at once.
fn push_separators(line: &[u8], separator: u8, offset: usize, places: &mut Vec<u32>) {
    /// Gathers the lowest bit of each of a word's bytes in its highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (blocks, rest) = line.as_chunks::<64>();
    for (block, start) in blocks.iter().zip((offset..).step_by(64)) {
        let flags = block.map(|byte| u8::from(byte == separator));
        let bits = flags
            .as_chunks()
            .0
            .iter()
            .map(|&word| u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56);
        let mut mask = bits.rev().fold(0, |mask, bits| mask << 8 | bits);
        while mask != 0 {
            places.push(start as u32 + mask.trailing_zeros());
            mask &= mask - 1;
        }
    }
    let found = rest.iter().zip(offset + 64 * blocks.len()..).filter(|it| *it.0 == separator);
    places.extend(found.map(|it| it.1 as u32));
}

pub(super) fn median(widths: impl Iterator<Item = usize>) -> usize {
    let mut widths: Vec<_> = widths.collect();
    widths.sort_unstable();
    widths.get(widths.len() / 2).copied().unwrap_or(0)
}
