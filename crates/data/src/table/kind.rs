//! What a column holds. Every format is judged by the same rules, from its cells as text, so that a
//! table means the same however it was saved.

use super::{dates, notation, numbers};

/// A column is judged by so many of its cells.
pub(crate) const JUDGED: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Blank,
    Integers,
    /// Numbers, of which some have a fraction.
    Reals,
    Dates,
    /// Lists of so many numbers.
    Vectors(usize),
    Texts,
    /// Bytes that are no text, such as pictures.
    Bytes,
}

impl Kind {
    /// The kind of most of the cells.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let cells: Vec<_> = cells.filter(|it| !notation::is_gap(it)).take(JUDGED).collect();
        let is_most = |count: usize| 2 * count > cells.len();
        let numbers: Vec<_> = cells.iter().filter_map(|it| notation::any_number(it)).collect();
        if cells.is_empty() {
            Self::Blank
        } else if is_most(numbers.len()) {
            if numbers.iter().any(|it| it.fract() != 0.0) { Self::Reals } else { Self::Integers }
        } else if is_most(cells.iter().filter(|it| it.starts_with(['[', '{', '('])).count())
            && let Some(width) = cells.iter().find_map(|it| numbers::list_width(it))
        {
            Self::Vectors(width)
        } else if is_most(cells.iter().filter(|it| dates::is_date(it)).count()) {
            Self::Dates
        } else {
            Self::Texts
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integers | Self::Reals)
    }

    /// How many numbers a cell gives to an embedding.
    pub fn width(self) -> usize {
        if let Self::Vectors(width) = self { width } else { 1 }
    }
}
