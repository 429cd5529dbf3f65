//! The cells of a table of measurements.

use crate::Column;

/// A column of measurements, with a value for each item.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// NaN is a blank cell.
    Numbers(Vec<f64>),
    /// In the case in which they were typed.
    Categories(Column),
}

impl Values {
    /// The columns of an array whose rows have this width.
    pub(crate) fn of_array(values: &[f32], width: usize) -> Vec<Self> {
        let column = |at| values.iter().skip(at).step_by(width).copied().map(f64::from).collect();
        (0..width).map(column).map(Self::Numbers).collect()
    }

    /// Whether an item has no value.
    pub fn is_blank(&self, item: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[item].is_nan(),
            Self::Categories(cells) => cells.get(item).is_none(),
        }
    }

    pub(crate) fn select(&self, items: &[usize]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(items.iter().map(|&it| numbers[it]).collect()),
            Self::Categories(cells) => Self::Categories(cells.select(items)),
        }
    }
}
