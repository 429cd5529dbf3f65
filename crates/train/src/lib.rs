//! Recipes and the training loop of gsmax.
//!
//! [`fit`] takes a [`Recipe`] and a data set to a trained network. A [`Run`] does the same with a
//! folder, in which it keeps checkpoints and leaves its results. To follow either downward, read
//! `fit`, `epochs`, `trainer` and `step`. [`fit_design`], [`save`] and [`load`] are for a network of
//! your own.
//!
//! ```
//! use gsmax_datasets::Dataset;
//! use gsmax_train::{Override, Recipe, fit};
//!
//! let quickly = [Override::new("epochs", 1), Override::new("data.limit", 256)];
//! let (recipe, data) = (Recipe::load("demo", &quickly)?, Dataset::sample());
//! let images = data.test.coarse.images().select(&[0, 1, 2]);
//!
//! let mut fitted = fit(&recipe, &gsmax_cpu::device(), data, &())?;
//! assert_eq!(fitted.classifier.evaluate(&images)?.predicted.len(), 3);
//! # Ok::<(), gsmax_train::Error>(())
//! ```

mod batches;
mod best_images;
mod checkpoint;
mod data;
mod epochs;
mod error;
mod filters;
mod finer;
mod fit;
mod journal;
mod kept;
mod neighbours;
mod outputs;
mod own_file;
mod published;
mod recipe;
mod restart;
mod resume;
mod run;
mod saver;
mod schedule;
mod scoring;
mod setup;
mod stability;
mod step;
mod subjects;
mod supervised;
mod team;
mod throughput;
mod trainer;
mod tuning_speed;
mod warps;

pub use data::{Data, Spooled};
pub use error::{Error, Fault, Result};
pub use filters::Filters;
pub use fit::{Fitted, assist, fit, fit_design};
pub use outputs::Metrics;
pub use own_file::{load, save};
pub use published::{Experiment, Scale, Task};
pub use recipe::{Override, Recipe, built_in_recipes};
pub use run::Run;
pub use scoring::{Finding, Scoring};
pub use team::Team;
pub use throughput::{Throughput, throughput};
pub use tuning_speed::{Tuned, TuningSpeed, tuning_speed};
