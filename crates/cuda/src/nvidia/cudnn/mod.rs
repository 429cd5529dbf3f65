//! Convolutions through cuDNN's graph API.
//!
//! The legacy calls are simpler, but deprecated, and each of their few algorithms stands for one
//! kernel that cuDNN picks. The graph API lists every engine with its tile sizes and splits, so
//! timing can find the best; it says which are deterministic and which lose precision; and an
//! engine's index and knobs name it exactly, so a choice can be stored.

mod api;
mod descriptor;
mod graph;
mod handle;
mod plan;

use gsmax_core::Result;

use super::problem::Problem;
pub(super) use api::Api;
pub(super) use graph::{Config, Engine, Graph, Heuristic};
pub(super) use handle::Cudnn;
pub(super) use plan::Plan;

/// Starts cuDNN on the GPU that is bound.
pub(super) fn start(api: &'static Api) -> Result<Cudnn> {
    let cudnn = Cudnn::new(api)?;
    // cuDNN looks at its engines only when asked for one. Parts from different releases would
    // otherwise pass for a cuDNN that supports no convolution.
    Graph::new(&cudnn, &Problem::commonplace())?.suggestions(Heuristic::Quick)?;
    Ok(cudnn)
}
