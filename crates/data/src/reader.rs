//! What is known about an input before it is read.

use crate::{Columns, Feature};

/// Reads a user's items. The default finds everything out from the input itself.
#[derive(Debug, Clone, Default)]
pub struct Reader {
    /// The columns that the user has named.
    pub columns: Columns,
    /// What the items are to be, where a table offers a choice.
    pub wanted: Wanted,
    /// The run whose model is to take the items, if there is one.
    pub precedent: Option<Precedent>,
    /// Whether to take no labels from a table, since they are not needed or come from elsewhere.
    pub skips_labels: bool,
    /// Whether a row without a path is an item too, so that the items are in step with the rows.
    pub keeps_every_row: bool,
}

/// What the items are to be.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Wanted {
    /// Whatever the input has.
    #[default]
    Anything,
    /// What a backbone takes, even if there are embeddings too.
    TextsOrPictures,
    /// An embedding in these columns.
    Embeddings(Vec<Feature>),
    /// Measurements in these columns.
    Measurements(Vec<Feature>),
}

/// How an earlier run read its table.
#[derive(Debug, Clone, Default)]
pub struct Precedent {
    /// Each serves again if the new table has it, unless the user has named another.
    pub columns: Columns,
    /// Its classes, by which a column of labels is known under any name.
    pub classes: Vec<String>,
    /// Whether a column must have a name like `id` to be the id.
    pub needs_named_ids: bool,
}
