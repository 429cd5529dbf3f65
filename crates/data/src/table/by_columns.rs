//! What a table with types keeps in place of a grid.

use std::sync::Arc;

use crate::Column;
use crate::parquet::Shards;

pub(super) struct Typed {
    pub columns: Vec<Column>,
    pub rows: usize,
    pub source: Source,
}

pub(super) enum Source {
    Parquet(Arc<Shards>),
    /// The values and the width of each column of numbers.
    Memory(Vec<Option<(Vec<f32>, usize)>>),
}
