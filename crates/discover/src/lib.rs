//! Finds the sub-classes in a user's own data: what `gsmax discover` and `gsmax predict` do.
//!
//! ```no_run
//! use gsmax_discover::{Discover, Predict};
//!
//! let device = gsmax_cpu::device();
//! let findings = Discover::default().run(&device, "photos", "run", &())?;
//! for class in &findings.classes {
//!     println!("{} has {} sub-classes", class.name, class.subclasses.len());
//! }
//! Predict::new("run").run(&device, "new-photos", "new.csv", &())?;
//! # Ok::<(), gsmax_discover::Error>(())
//! ```
//!
//! For embeddings that are already in memory, use [`gsmax_analysis::Search`].

mod backbone;
mod cache;
mod encoder;
mod findings;
mod hub;
mod items;
mod model;
mod outputs;
mod predict;
mod pretrained;
mod run;
mod scratch;
mod settings;
mod study;
mod thumbnails;

pub use findings::{Class, Findings, Subclass, Warning};
pub use predict::{Predict, Predicted};
pub use settings::{Count, Discover};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/discover.md")]
struct Guide;

/// Why a run did not finish. Its message names the file or the setting, and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(gsmax_train::Error);
