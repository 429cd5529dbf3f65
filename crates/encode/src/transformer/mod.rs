//! What the families of transformers share: reading their published weights, and running their passes.

mod blocks;
mod loader;
mod runner;

pub(crate) use blocks::{Names, SIGLIP, read_shape, siglip_shape};
pub(crate) use loader::{Loader, with_tuned};
pub(crate) use runner::{Runner, download, download_tokens, finite, pass_tokens};
