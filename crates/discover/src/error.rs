//! Why a search or a prediction did not finish.

use std::path::PathBuf;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a search or a prediction did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or does not fit the items.
    #[error("{name} {cause}")]
    Setting {
        /// The method of [`Discover`](crate::Discover) that sets it.
        name: &'static str,
        /// The rest of a sentence about it.
        cause: String,
    },
    /// A stored recipe cannot be read.
    #[error("recipe {}: {cause}", path.display())]
    Recipe {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The run would be written to this folder, among the input's own items.
    #[error("{} lies inside the input, among its items", .0.display())]
    AmongItems(PathBuf),
    /// There are this many classes, which is over the limit.
    #[error("the labels name {0} classes, but the limit is {limit}", limit = gsmax_search::Search::MAX_CLASSES)]
    TooManyClasses(usize),
    /// A network was to be trained on a single class.
    #[error("a network learns nothing from one class")]
    OneClass,
    /// A network was to be trained, but not on pictures.
    #[error("a network is trained on images, but {input} holds {holds}")]
    NoPictures {
        /// The name of the items.
        input: String,
        /// What they are.
        holds: &'static str,
    },
    /// The class of this name has items only among those that are kept from training.
    #[error("no picture of the class {0:?} is among those to train on")]
    Untrained(String),
    /// The results would take the place of this file, from which they are made.
    #[error("the output would replace {}, which belongs to the run or the input", .0.display())]
    WouldReplace(PathBuf),
    /// The output would take the place of a file that is no earlier output of its kind.
    #[error("{} is there already, and is not {expected}", path.display())]
    NotOurs {
        /// The file.
        path: PathBuf,
        /// What may be replaced.
        expected: &'static str,
    },
    /// The new items are not of the kind that the run was made from.
    #[error("{} was made from {made_from}, but {input} holds {holds}", run.display())]
    OtherItems {
        /// The run's folder.
        run: PathBuf,
        /// What its model takes.
        made_from: String,
        /// The name of the new items.
        input: String,
        /// What they are.
        holds: String,
    },
    /// The run in this folder is no search, so none can go on from it.
    #[error("{} was trained on a public data set, and only a search can be carried on", .0.display())]
    NotASearch(PathBuf),
    /// The observer asked for a stop.
    #[error("the work was cancelled")]
    Cancelled,
    /// The items or their labels cannot be read.
    #[error(transparent)]
    Data(gsmax_data::Error),
    /// The encoder cannot be had, or has failed.
    #[error(transparent)]
    Encode(gsmax_encode::Error),
    /// The search has refused the features, or the device has failed.
    #[error(transparent)]
    Compute(gsmax_core::Error),
    /// A network cannot be trained on the items.
    #[error(transparent)]
    Train(gsmax_train::Error),
    /// The folder cannot be read or written, or holds another run.
    #[error(transparent)]
    Run(#[from] gsmax_run::Error),
}

// Each cause has one variant, whichever step it came through.

impl From<gsmax_data::Error> for Error {
    fn from(error: gsmax_data::Error) -> Self {
        if error == gsmax_data::Error::Cancelled { Self::Cancelled } else { Self::Data(error) }
    }
}

impl From<gsmax_core::Error> for Error {
    fn from(error: gsmax_core::Error) -> Self {
        if error == gsmax_core::Error::Cancelled { Self::Cancelled } else { Self::Compute(error) }
    }
}

impl From<gsmax_encode::Error> for Error {
    fn from(error: gsmax_encode::Error) -> Self {
        match error {
            gsmax_encode::Error::Cancelled => Self::Cancelled,
            gsmax_encode::Error::Data(error) => error.into(),
            gsmax_encode::Error::Device(error) => error.into(),
            error => Self::Encode(error),
        }
    }
}

impl From<gsmax_train::Error> for Error {
    fn from(error: gsmax_train::Error) -> Self {
        match error {
            gsmax_train::Error::Stopped { .. } => Self::Cancelled,
            gsmax_train::Error::Encode(error) => error.into(),
            gsmax_train::Error::Data(error) => error.into(),
            gsmax_train::Error::Device(error) => error.into(),
            gsmax_train::Error::Run(error) => error.into(),
            error => Self::Train(error),
        }
    }
}
