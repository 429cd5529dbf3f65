//! Finds the sub-classes in a user's own data: what `gsmax discover`, `predict` and `embed` do.
//!
//! [`Discover`] holds the settings of a search, whose result is a [`Discovery`] with its [`Findings`].
//! [`Predict`] places new items by a run that was saved.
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
//! That is [`read`](Discover::read), [`search`](Discover::search) and [`save`](Discovery::save) in
//! one. Taken apart, they work on items in memory and write nothing:
//!
//! ```
//! use gsmax_data::Items;
//! use gsmax_discover::Discover;
//!
//! // One class, made of two rings of points that lie far apart.
//! let point = |at: u16| [f32::from(at).cos() + f32::from(at % 2 * 50), f32::from(at).sin()];
//! let items = Items::from_vectors((0..60).flat_map(point).collect(), 2)?.with_labels(["ring"; 60])?;
//!
//! let found = Discover::default().search(&gsmax_cpu::device(), items, &())?;
//! assert_eq!(found.findings.neurons, 2);
//! assert_ne!(found.placements[0].subclass, found.placements[1].subclass);
//! # Ok::<(), gsmax_discover::Error>(())
//! ```

mod accuracy;
mod changes;
mod count;
mod discovery;
mod earlier;
mod embed;
mod error;
mod examples;
mod findings;
mod hold_out;
mod input;
mod intake;
mod likeness;
mod naming;
mod novelty;
mod own_network;
mod predict;
mod prediction_file;
mod recipe;
mod record;
mod resolve;
mod review;
mod run;
mod save;
mod search;
mod settings;
mod slice_order;
mod slices;
mod subclass;
mod subjects;
mod tune;
mod tuning;
mod vocabulary;

pub use changes::Changes;
pub use count::Count;
pub use discovery::Discovery;
pub use embed::Embedded;
pub use error::{Error, Result};
pub use findings::{Class, Findings, Group, HeldOut};
pub use gsmax_edits::Edits;
pub use gsmax_report::{ClassErrors, Shown, Slice, Slices};
pub use predict::{Predict, Predicted, Prediction};
pub use settings::Discover;
pub use subclass::Subclass;
pub use tune::Tune;
