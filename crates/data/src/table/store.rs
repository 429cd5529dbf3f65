//! What a table with types keeps in place of a grid.

use std::fmt::Debug;
use std::sync::Arc;

use crate::parquet::Shards;
use crate::{Cells, Column};

pub(super) struct Typed {
    /// As text, as far as they have been read.
    pub columns: Vec<Column>,
    pub rows: usize,
    pub source: Source,
}

pub(super) enum Source {
    Parquet(Arc<Shards>),
    /// The columns that are not text.
    Memory(Vec<Option<Cells>>),
}

/// The first `rows` of a column as text. A number has the fewest digits that give it back.
pub(super) fn written(cells: &Cells, rows: usize) -> Column {
    fn number<T: Debug + Copy + Into<f64>>(value: &T) -> String {
        if (*value).into().is_nan() { String::new() } else { format!("{value:?}") }
    }
    match cells {
        Cells::Texts(texts) => texts.iter().take(rows).collect(),
        Cells::Integers(values) => values.iter().take(rows).map(i64::to_string).collect(),
        Cells::Reals(values) => values.iter().take(rows).map(number).collect(),
        Cells::Numbers(values, 1) => values.iter().take(rows).map(number).collect(),
        Cells::Numbers(values, width) => {
            values.chunks(*width).take(rows).map(|list| format!("{list:?}")).collect()
        }
    }
}
