//! Why items could not be encoded.

use std::path::PathBuf;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why items could not be encoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name stands for no pretrained network.
    #[error(
        "the backbone {0} is not a file, a folder or a model on the hub, nor one of dinov2-small, dinov2-base, siglip, resnet18, resnet50, minilm, multilingual, mpnet, modernbert and none"
    )]
    UnknownBackbone(String),
    /// A file cannot be had from the hub.
    #[error("{file} of {model} is not in the cache at {} and cannot be downloaded: {cause}", cache.display())]
    Download {
        /// Its name on the hub.
        model: String,
        /// Which of its files is lacking.
        file: String,
        /// The hub's cache.
        cache: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// A pretrained model is damaged, or of a kind that gsmax does not implement.
    #[error(
        "the backbone {name} cannot be used: {cause}; you may search embeddings from any other program instead"
    )]
    Backbone {
        /// Its name on the hub, or its path.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The settings and the weights do not make an encoder.
    #[error("{0}")]
    Unfit(String),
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
    /// A network's values have left the range of its arithmetic.
    #[error("the features are not finite in {0}")]
    Overflow(gsmax_core::DType),
    /// Files that had been read can no longer be.
    #[error("some of the input's files were changed or removed during the run")]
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
    pub(crate) fn unfit(cause: impl ToString) -> Self {
        Self::Unfit(cause.to_string())
    }
}
