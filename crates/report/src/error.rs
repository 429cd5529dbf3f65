//! Why a report's contents, or the decisions in its table, cannot be read.

/// Why a report's contents, or the decisions in its table, cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The contents are not as they were written.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The file is from a later release.
    #[error("it has format version {found}, but this gsmax reads {known}")]
    Version {
        /// Its version.
        found: u32,
        /// The latest one that this release knows.
        known: u32,
    },
    /// What was typed into a row of `label_errors.csv` cannot be done.
    #[error("the row of item {item:?} {cause}")]
    Decision {
        /// The item's id.
        item: String,
        /// The rest of a sentence about that row.
        cause: String,
    },
    /// The page was to show a column that the run's table lacks.
    #[error("it has no column {name:?} to show; those that can be shown are {known:?}")]
    NoSuchColumn {
        /// What was asked for.
        name: String,
        /// The user's own columns.
        known: Vec<String>,
    },
}
