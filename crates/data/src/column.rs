//! A text for each row of a table.

/// A text for each row, kept in one string so that millions of rows stay small. A blank cell has no
/// value, and every cell past the end is blank.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Column {
    text: String,
    ends: Vec<usize>,
}

impl Column {
    /// The number of cells.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The text in a row, which may be blank.
    pub fn cell(&self, row: usize) -> &str {
        let start = || row.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.ends.get(row).map_or("", |&end| &self.text[start()..end])
    }

    /// The text in a row, unless it is blank.
    pub fn get(&self, row: usize) -> Option<&str> {
        Some(self.cell(row)).filter(|cell| !cell.is_empty())
    }

    /// Every cell, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|row| self.cell(row))
    }

    /// Whether no cell has a value.
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// The cells of some rows.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        rows.iter().map(|&row| self.cell(row)).collect()
    }

    pub(crate) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }
}

impl<S: AsRef<str>> FromIterator<S> for Column {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        let mut column = Self::default();
        cells.into_iter().for_each(|cell| column.push(cell.as_ref()));
        column
    }
}

/// A column of a table in memory.
#[derive(Debug, Clone)]
pub enum Cells {
    /// Anything as text, of which a blank one has no value.
    Texts(Column),
    /// A whole number for each row.
    Integers(Vec<i64>),
    /// A number for each row, of which NaN is no value.
    Reals(Vec<f64>),
    /// So many numbers for each row, one row after another.
    Numbers(Vec<f32>, usize),
}

impl Cells {
    /// How many rows it has, unless its numbers do not make whole ones.
    pub fn rows(&self) -> Option<usize> {
        match self {
            Self::Texts(texts) => Some(texts.len()),
            Self::Integers(values) => Some(values.len()),
            Self::Reals(values) => Some(values.len()),
            Self::Numbers(values, width) => {
                values.len().checked_div(*width).filter(|rows| rows * width == values.len())
            }
        }
    }
}
