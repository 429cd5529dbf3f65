//! The user's own columns, which go with the items into the results.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Content, Further, Items};
use crate::parquet::Shards;
use crate::{Column, Error, Result};

/// Goes before a name that is taken.
const PREFIX: &str = "input_";

impl Items {
    /// A further column of the table that the items were read from.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|it| it.name == name).map(|it| &it.cells)
    }

    /// The same, or an error that says what it was to hold.
    pub(super) fn further_column(&self, name: &str, holds: &str) -> Result<&Column> {
        self.column(name).ok_or_else(|| {
            let names: Vec<_> = self.columns.iter().map(|it| &it.name).collect();
            let cause =
                format!("it has no column {name:?} of {holds}; its other columns are {names:?}");
            Error::file(self.name.as_ref(), cause)
        })
    }

    /// Adds a further column, unless there is one of this name.
    pub fn set_column(&mut self, name: &str, cells: Column) {
        if self.column(name).is_none() {
            self.columns.push(Further { name: name.into(), cells, leaf: None });
        }
    }

    /// Every further column. A name that is `taken`, or comes twice, gets the prefix `input_`.
    pub fn further_columns(&self, taken: &[&str]) -> Vec<(String, &Column)> {
        // Databases and spreadsheets do not tell case apart.
        let mut used: HashSet<_> = taken.iter().map(|it| it.to_ascii_lowercase()).collect();
        let (own, mut all): (HashSet<_>, _) =
            (self.columns.iter().map(|it| &it.name).collect(), Vec::new());
        for column in &self.columns {
            let mut name = column.name.clone();
            while (name != column.name && own.contains(&name))
                || !used.insert(name.to_ascii_lowercase())
            {
                name.insert_str(0, PREFIX);
            }
            all.push((name, &column.cells));
        }
        all
    }

    /// An item's place among the rows or files that were read, of which some may have been left out.
    pub fn row(&self, item: usize) -> usize {
        self.rows.as_ref().map_or(item, |rows| rows[item])
    }

    /// Whether they were read from Parquet.
    pub fn is_from_parquet(&self) -> bool {
        self.shards.is_some()
    }

    /// The pictures or texts that stand for the items on a page. Embeddings may have some beside them.
    pub fn shown(&self) -> &Content {
        self.shown.as_ref().unwrap_or(&self.content)
    }

    pub(crate) fn shards(&self) -> Option<&Arc<Shards>> {
        self.shards.as_ref()
    }

    /// For each further column, its leaf in the [shards](Self::shards).
    pub(crate) fn leaves(&self) -> impl Iterator<Item = Option<usize>> {
        self.columns.iter().map(|it| it.leaf)
    }
}
