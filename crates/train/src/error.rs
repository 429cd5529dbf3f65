//! Why a run did not finish.

use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is unknown, out of range, or does not fit the data.
    #[error("{0}")]
    Recipe(String),
    /// A file or folder cannot be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// The output folder has this file of another run.
    #[error("{} belongs to another run; choose another --out, or add --overwrite", .0.display())]
    Occupied(PathBuf),
    /// Another process is writing to the output folder.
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
    /// The caller asked for a stop, and the run is saved.
    #[error("stopped after step {step} (epoch {epoch}); the same command with --resume goes on")]
    Stopped {
        /// The last step, from 1.
        step: usize,
        /// Its epoch, from 1.
        epoch: usize,
    },
    /// The caller asked for a stop before the run had replaced an earlier one.
    #[error("stopped in the first epoch; the earlier run in the folder is untouched")]
    Abandoned,
    /// The numbers stopped being finite.
    #[error("training diverged: {what} at step {step} (epoch {epoch}); try a lower optimiser.rate")]
    Diverged {
        /// Which number went wrong, and how.
        what: String,
        /// The step, from 1.
        step: usize,
        /// Its epoch, from 1.
        epoch: usize,
    },
    /// The data set cannot be read.
    #[error(transparent)]
    Data(#[from] gsmax_data::Error),
    /// An op or the device failed.
    #[error(transparent)]
    Device(#[from] gsmax_core::Error),
}

impl Error {
    /// Blames an I/O error on `path`.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    pub fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }

    /// Blames another crate's error on a recipe, or on one of its settings.
    pub fn about<E: ToString>(subject: &str) -> impl FnOnce(E) -> Self {
        move |cause| Self::Recipe(format!("{subject}: {}", cause.to_string().trim_end()))
    }
}

/// Returns [`Error::Recipe`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::Recipe(format!($($message)+)));
        }
    };
}
pub(crate) use require;
