//! Why a run did not finish.

use std::path::PathBuf;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no recipe of this name.
    #[error("{} is neither a file nor a built-in recipe ({built_in})", name.display())]
    UnknownRecipe {
        /// What was asked for.
        name: PathBuf,
        /// The names that there are.
        built_in: String,
    },
    /// A recipe is wrong in itself.
    #[error("recipe {}: {fault}", name.display())]
    Recipe {
        /// Its name or its path.
        name: PathBuf,
        /// What is wrong with it.
        fault: Fault,
    },
    /// A setting does not fit the data.
    #[error(transparent)]
    Unfit(#[from] Fault),
    /// The observer asked for a stop. A [`Run`](crate::Run) has saved itself, and can be resumed.
    #[error("stopped after step {step} (epoch {epoch})")]
    Stopped {
        /// The last step, from 1.
        step: usize,
        /// Its epoch, from 1.
        epoch: usize,
    },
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
    /// A model's first filters cannot be measured.
    #[error("{}: {cause}", path.display())]
    NoFilters {
        /// The model file.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
    /// The folder cannot be read or written, or holds another run.
    #[error(transparent)]
    Run(#[from] gsmax_run::Error),
    /// The data set cannot be read.
    #[error(transparent)]
    Data(#[from] gsmax_data::Error),
    /// The pretrained network cannot be had.
    #[error(transparent)]
    Encode(#[from] gsmax_encode::Error),
    /// An op or the device failed.
    #[error(transparent)]
    Device(#[from] gsmax_core::Error),
}

/// What is wrong with a recipe.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It is not TOML, or has a key that is unknown or a value of the wrong type.
    #[error("{0}")]
    Syntax(String),
    /// It is from another release.
    #[error("its format is version {found}, but this gsmax reads version {known}")]
    Version {
        /// Its version.
        found: i64,
        /// The one that this release knows.
        known: u32,
    },
    /// A number is too small or too large.
    #[error("{what} is {value}, but it must be {range}")]
    OutOfRange {
        /// The setting, or the part of it.
        what: String,
        /// Its value.
        value: String,
        /// What it may be.
        range: String,
    },
    /// A setting is there although the others leave it nothing to do.
    #[error("{key} applies only to {applies_to}")]
    Stray {
        /// The setting.
        key: &'static str,
        /// What it is for.
        applies_to: &'static str,
    },
    /// The setting `subclasses` is needed.
    #[error("this data set does not say how many sub-classes it has, so subclasses must")]
    NoSubclasses,
    /// A setting cannot be used for another reason.
    #[error("{key}: {cause}")]
    Invalid {
        /// The setting.
        key: String,
        /// Why not.
        cause: String,
    },
}

impl Fault {
    /// Blames a cause on a setting.
    pub(crate) fn of<E: ToString>(key: &str) -> impl FnOnce(E) -> Self {
        move |cause| Self::Invalid { key: key.into(), cause: cause.to_string().trim_end().into() }
    }
}

/// Returns [`Fault::Invalid`] for a setting, with a formatted cause, unless the condition holds.
macro_rules! require {
    ($condition:expr, $key:expr, $($cause:tt)+) => {
        if !$condition {
            return Err($crate::Fault::of($key)(format!($($cause)+)).into());
        }
    };
}
pub(crate) use require;
