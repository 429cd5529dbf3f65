//! Rows of cells, as a file has them.

use crate::Column;

/// The rows that are not blank. Each ends with its last cell that is not.
#[derive(Default)]
pub(crate) struct Grid {
    cells: Column,
    /// Where each row ends among the cells.
    ends: Vec<usize>,
    lines: Vec<usize>,
}

impl Grid {
    pub fn push<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) {
        let mut blanks = 0;
        for cell in cells.map(str::trim) {
            if cell.is_empty() {
                blanks += 1;
            } else {
                (0..std::mem::take(&mut blanks)).for_each(|_| self.cells.push(""));
                self.cells.push(cell);
            }
        }
        self.ends.push(self.cells.len());
        self.lines.push(line);
    }

    /// A copy of its first rows.
    pub fn top(&self, rows: usize) -> Self {
        let mut top = Self::default();
        (0..self.len().min(rows)).for_each(|row| top.push(self.line(row), self.row(row)));
        top
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The line of the file in which a row starts, from 1.
    pub fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    pub fn width(&self, row: usize) -> usize {
        self.ends[row] - self.start(row)
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        if column < self.width(row) { self.cells.cell(self.start(row) + column) } else { "" }
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        (self.start(row)..self.ends[row]).map(|cell| self.cells.cell(cell))
    }

    fn start(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.ends[before])
    }
}

pub(super) fn median(widths: impl Iterator<Item = usize>) -> usize {
    let mut widths: Vec<_> = widths.collect();
    widths.sort_unstable();
    widths.get(widths.len() / 2).copied().unwrap_or(0)
}
