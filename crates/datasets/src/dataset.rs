//! A data set and its two splits.

use gsmax_data::{Labelled, Split};

/// A data set in memory. As read, neither split is empty, and both have the same image shape and
/// class names.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dataset {
    /// The items to train on.
    pub train: Split,
    /// The items to score on.
    pub test: Split,
    /// How many fine classes each coarse class has, where there are fine labels. The counts come
    /// from the data set's definition, not from its items, so a part has those of the whole.
    pub subclass_counts: Option<Vec<usize>>,
}

impl Dataset {
    /// Items that are both trained on and scored, with no fine labels.
    pub fn unsplit(items: Labelled) -> Self {
        let split = Split { coarse: items, fine: None };
        Self { test: split.clone(), train: split, subclass_counts: None }
    }
}
