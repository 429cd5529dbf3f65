//! Why some edits cannot be read or made.

/// Why some edits cannot be read or made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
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
    #[error("it was saved from another run's report, whose numbers mean nothing here")]
    OtherModel,
    /// The run has no sub-class, or part of one, that is written so.
    #[error("there is no sub-class {0}")]
    NoSuchSubclass(String),
    /// The run has no item of this id.
    #[error("there is no item {0:?}")]
    NoSuchItem(String),
    /// These two sub-classes cannot be merged.
    #[error("sub-classes {0} and {1} are in different classes")]
    AcrossClasses(u32, u32),
    /// A sub-class has two entries.
    #[error("sub-class {0} is listed twice")]
    ListedTwice(u32),
    /// Two sub-classes would have this number, or it is past the limit.
    #[error("the number {0} is not free for a sub-class")]
    NumberTaken(u32),
    /// The item of this id is moved to two sub-classes.
    #[error("item {0:?} is moved twice")]
    MovedTwice(String),
    /// A file's record of a merge does not give the sub-class that it lists.
    #[error("its merges do not add up to its sub-classes; remove the key \"merges\"")]
    OtherMerges,
    /// Fewer than two sub-classes were given.
    #[error("a merge takes two sub-classes or more")]
    NothingToMerge,
    /// This sub-class is a quarter already, or all its items are in one.
    #[error("sub-class {0} cannot be split any further")]
    Indivisible(u32),
}
