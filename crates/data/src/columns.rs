//! The columns of a table that have a role, by name.

use serde::{Deserialize, Serialize};

/// The names of a table's columns. One is needed only where the table leaves a doubt.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Columns {
    /// The coarse labels, in the input or in a file of labels. `none` says that the input has none.
    pub label: Option<String>,
    /// The fine labels, in the input or in a file of them.
    pub truth: Option<String>,
    /// A classifier's predictions, in the input or in a file of them.
    pub prediction: Option<String>,
    /// The names of sub-classes for a few items, in the input or in a file of them.
    pub example: Option<String>,
    /// The items, if they are texts.
    pub text: Option<String>,
    /// The items' paths, if they are files.
    pub path: Option<String>,
    /// The embeddings: a column of lists, or columns of numbers as `FIRST:LAST`, `START*` or `A,B,C`.
    /// Any texts or paths are then only shown. `*` takes a whole array as embeddings.
    pub embedding: Option<String>,
    /// The measurements, in the same forms: numbers in any units, dates and categories.
    pub features: Option<String>,
    /// What tells the items apart.
    pub id: Option<String>,
}

impl Columns {
    /// Whether none is named.
    pub fn is_empty(&self) -> bool {
        self.names().is_empty()
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        let Self { label, truth, prediction, example, text, path, embedding, features, id } = self;
        let single = [label, truth, prediction, example, text, path, id].into_iter().flatten();
        let lists = [embedding, features].into_iter().flatten();
        single.map(String::as_str).chain(lists.flat_map(|it| it.split([',', ':']))).collect()
    }
}
