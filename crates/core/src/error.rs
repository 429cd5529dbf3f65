//! What can go wrong when an op is described or run.

/// A result whose error is gsmax's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an op did not run. Every message gives the numbers involved.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The arguments are out of range or do not fit each other.
    #[error("{0}")]
    Invalid(String),
    /// The arguments are sound, but the device is too old or has no kernel for them.
    #[error("{0}")]
    Unsupported(String),
    /// The device is full.
    #[error("{0}")]
    OutOfMemory(String),
    /// The device, its driver or a library is missing or has failed.
    #[error("{0}")]
    Device(String),
    /// The caller asked for a stop.
    #[error("the work was cancelled")]
    Cancelled,
}

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Error::Invalid(format!($($message)+))),
        }
    };
}
pub(crate) use require;
