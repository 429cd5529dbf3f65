//! Every stored format carries a version.

use serde::{Deserialize, Serialize};

/// Stored contents with the version of their format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Versioned<T> {
    /// The version, from 1.
    pub version: u32,
    /// The rest, whose fields stand beside it.
    #[serde(flatten)]
    pub contents: T,
}
