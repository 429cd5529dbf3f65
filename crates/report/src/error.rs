//! Why a report's contents, or the names saved from its page, cannot be read.

/// Why a report's contents, or the names saved from its page, cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The contents are not as they were written.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The text is not JSON in the form of `names.json`.
    #[error("it is not a file of names: {0}")]
    NotNames(String),
    /// The file is from a later release.
    #[error("it has format version {found}, but this gsmax reads {known}")]
    Version {
        /// Its version.
        found: u32,
        /// The latest one that this release knows.
        known: u32,
    },
    /// The names belong to another model.
    #[error("it was saved from another run's report; to use it anyway, delete its \"model\"")]
    OtherModel,
    /// A sub-class is past the last.
    #[error("there is no sub-class {subclass}; the run has {count}, from 0")]
    NoSuchSubclass {
        /// Its number.
        subclass: usize,
        /// How many there are.
        count: usize,
    },
    /// These two sub-classes cannot be merged.
    #[error("sub-classes {0} and {1} are in different classes")]
    AcrossClasses(usize, usize),
    /// A sub-class has two entries.
    #[error("sub-class {0} is listed twice")]
    ListedTwice(usize),
}
