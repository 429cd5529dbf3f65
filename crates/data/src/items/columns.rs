//! The columns of a table that the caller has named.

use serde::{Deserialize, Serialize};

/// The names of a table's columns. One is needed only where the table leaves a doubt.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Columns {
    /// The coarse labels, in the input or in a file of labels.
    pub label: Option<String>,
    /// The fine labels, in the input or in a file of them.
    pub truth: Option<String>,
    /// A classifier's predicted labels, in the input or in a file of them.
    pub prediction: Option<String>,
    /// The items, if they are texts.
    pub text: Option<String>,
    /// The items' paths, if they are files.
    pub path: Option<String>,
    /// The embeddings: a column of lists, or columns of numbers as `FIRST:LAST`, `START*` or `A,B,C`.
    /// Any texts or paths are then only shown.
    pub embedding: Option<String>,
    /// What tells the items apart.
    pub id: Option<String>,
    /// Whether texts or pictures are the items even where the table has embeddings too.
    #[serde(skip)]
    pub prefers_content: bool,
}

impl Columns {
    /// Whether none is named.
    pub fn is_empty(&self) -> bool {
        self.names().is_empty()
    }

    pub(super) fn names(&self) -> Vec<&str> {
        [
            &self.label,
            &self.truth,
            &self.prediction,
            &self.text,
            &self.path,
            &self.embedding,
            &self.id,
        ]
        .into_iter()
        .flatten()
        .map(|it| &**it)
        .collect()
    }
}
