//! Recipes and the training loop of gsmax.
//!
//! A [`Run`] takes a [`Recipe`] and a data set to a folder of results. To follow it downward, read
//! `run`, `epochs`, `trainer` and `step`.
//!
//! This crate joins the workspace's crates to each other and changes with them. The stable
//! interface is the `gsmax` command and the files that it writes.
#![doc(hidden)]

mod checkpoint;
mod classifier;
mod epochs;
mod error;
mod feed;
mod filters;
pub mod folder;
mod head;
mod journal;
mod model;
mod model_file;
mod neighbours;
mod picture;
mod preprocessing;
pub mod probing;
mod published;
mod recipe;
pub mod report;
mod resume;
mod run;
mod saver;
mod schedule;
mod scoring;
mod step;
mod study;
mod supervised;
pub mod tensor_file;
mod throughput;
mod trainer;
mod weights;

pub use classifier::{Classifier, Description};
pub use epochs::Event;
pub use error::{Error, Result};
pub use filters::{Filters, first_layer};
pub use folder::Existing;
pub use gsmax_analysis::Scores;
pub use journal::{Epoch, Journal};
pub use model::{Evaluation, Model};
pub use model_file::VERSION as MODEL_VERSION;
pub use published::{Experiment, Scale, Task};
pub use recipe::{Override, Recipe};
pub use run::{Metrics, Run};
pub use scoring::{Agreement, Baselines, Finding, Scoring};
pub use throughput::{Throughput, throughput};
pub use weights::Weights;
