//! What the families of transformers share: their layers, their stack of blocks, and its buffers.
//! It serves inference only, so nothing is kept for gradients.

mod layers;
mod loader;
mod stack;

pub(crate) use layers::{Linear, Norm, download};
pub(crate) use loader::{Dense, Loader};
pub(crate) use stack::{Names, Shape, Stack, pass_tokens, pool};
