//! Why data could not be read.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use gsmax_observe::Observer;

use crate::MAX_ITEMS;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data could not be read or put together.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder is missing, damaged or of the wrong kind.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// An input or a table is over the limit of [`MAX_ITEMS`].
    #[error("{}: it holds more items than the limit of {MAX_ITEMS}", .0.display())]
    TooManyItems(PathBuf),
    /// A table's key column does not name the items that it was to be joined to.
    #[error(
        "{}: its {column} does not name the items: it has {key:?} where they have {item:?}; \
         to join it by row, delete that column",
        path.display()
    )]
    Unmatched {
        /// The table.
        path: PathBuf,
        /// Which of its columns is the key.
        column: String,
        /// A key that names no item.
        key: String,
        /// The id of an item.
        item: String,
    },
    /// There are two ways to read a file, and they differ.
    #[error("{}: {readings}; {choice}", path.display())]
    Ambiguous {
        /// The table.
        path: PathBuf,
        /// What each way makes of one item.
        readings: String,
        /// How to choose between them.
        choice: String,
    },
    /// It cannot be told which of a table's columns is meant.
    #[error("{}: {cause}", path.display())]
    WhichColumn {
        /// The table.
        path: PathBuf,
        /// The fields of [`Columns`](crate::Columns), of which any would settle it.
        fields: Vec<&'static str>,
        /// What the doubt is.
        cause: String,
    },
    /// A column was named, but the input is a folder, a picture or an array.
    #[error("{}: it is not a table, so it has no column {name:?}", path.display())]
    NotATable {
        /// The input.
        path: PathBuf,
        /// The field of [`Columns`](crate::Columns) that names it.
        field: &'static str,
        /// The name.
        name: String,
    },
    /// Not one of the items can be read.
    #[error("none of the {count} {noun} can be read")]
    Unreadable {
        /// How many there are.
        count: usize,
        /// What they are.
        noun: &'static str,
    },
    /// The observer asked for a stop.
    #[error("the work was cancelled")]
    Cancelled,
    /// The arguments are out of range or do not fit each other.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// The error for a file or folder.
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    /// Fails once the observer has asked for a stop.
    pub fn unless_cancelled(observer: &dyn Observer) -> Result<()> {
        if observer.is_cancelled() { Err(Self::Cancelled) } else { Ok(()) }
    }
}

/// Returns [`Error::File`] with a formatted cause.
#[macro_export]
macro_rules! refuse {
    ($path:expr, $($cause:tt)+) => {
        return Err($crate::Error::file($path, format_args!($($cause)+)))
    };
}
