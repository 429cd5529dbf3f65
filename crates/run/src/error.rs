//! Why a run could not be stored or opened.

use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run could not be stored or opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder cannot be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// The folder has this file of another run.
    #[error("{} belongs to another run", .0.display())]
    Occupied(PathBuf),
    /// Another process is writing to this folder.
    #[error("another gsmax is running in {}", .0.display())]
    Busy(PathBuf),
    /// The run to resume is not the one that was asked for.
    #[error("cannot resume from {}, which belongs to another run: {difference}", path.display())]
    OtherRun {
        /// The file that shows it.
        path: PathBuf,
        /// How that run differs.
        difference: String,
    },
    /// The run was cut off before it wrote this file.
    #[error("{} is missing, so the run is not finished", .0.display())]
    Unfinished(PathBuf),
    /// A stored file is not as it was written.
    #[error("{} is damaged: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A stored file is from a later release.
    #[error("{} has format version {found}, but this gsmax reads {known}", path.display())]
    Version {
        /// The file.
        path: PathBuf,
        /// Its version.
        found: u32,
        /// The latest one that this release knows.
        known: u32,
    },
    /// A report's contents, or one of its tables, cannot be used.
    #[error("{}: {cause}", path.display())]
    Report {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: gsmax_report::Error,
    },
    /// A file of edits cannot be used.
    #[error("{}: {cause}", path.display())]
    Edits {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: gsmax_edits::Error,
    },
    /// An edit cannot be made.
    #[error(transparent)]
    Edit(#[from] gsmax_edits::Error),
    /// A file is not text.
    #[error(transparent)]
    Text(#[from] gsmax_data::Error),
}

impl Error {
    /// Blames an I/O error on `path`.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    /// Says that the file at `path` is damaged.
    pub fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }
}
