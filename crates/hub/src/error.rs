//! Why a file could not be fetched.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be fetched.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A download failed, or could not be kept.
    #[error("{}: {cause}", path.display())]
    File {
        /// The address or the file at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The hub cannot be reached, or does not say what it has.
    #[error("{0}")]
    Unanswered(String),
    /// The observer asked for a stop.
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn file(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::File { path: path.as_ref().into(), cause: cause.to_string() }
    }
}
