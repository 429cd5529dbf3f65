//! Why items could not be encoded.

use std::path::PathBuf;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why items could not be encoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name stands for no pretrained network.
    #[error("the backbone {0} is not a file, nor resnet18, resnet50, none or a model on the hub")]
    UnknownBackbone(String),
    /// The weights cannot be had from the hub.
    #[error("{model} is not in the cache at {} and cannot be downloaded: {cause}", cache.display())]
    Download {
        /// Its name on the hub.
        model: String,
        /// The hub's cache.
        cache: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// A file does not hold the weights of a network that gsmax knows.
    #[error("{} is not a plain ResNet in safetensors format: {cause}", path.display())]
    Weights {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// What was stored of an encoder does not make one.
    #[error("{0}")]
    Stored(String),
    /// The items are not what the encoder takes.
    #[error("the encoder takes {0}, which these items are not")]
    WrongInput(String),
    /// An encoder broke its promise of a row for each item.
    #[error("the encoder gave {values} values for {items} items of {width} features")]
    WrongOutput {
        /// How many it gave.
        values: usize,
        /// The items in the batch.
        items: usize,
        /// Its width.
        width: usize,
    },
    /// Pictures that had been read can no longer be.
    #[error("some images were changed or removed during the run")]
    Changed,
    /// The observer asked for a stop.
    #[error("the work was cancelled")]
    Cancelled,
    /// The items cannot be read.
    #[error(transparent)]
    Data(gsmax_data::Error),
    /// An op or the device failed.
    #[error(transparent)]
    Device(#[from] gsmax_core::Error),
    /// An encoder from another crate failed.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

impl From<gsmax_data::Error> for Error {
    fn from(error: gsmax_data::Error) -> Self {
        if error == gsmax_data::Error::Cancelled { Self::Cancelled } else { Self::Data(error) }
    }
}

impl Error {
    pub(crate) fn stored(cause: impl ToString) -> Self {
        Self::Stored(cause.to_string())
    }
}
