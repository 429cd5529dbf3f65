//! What gsmax stores: the run folder, its one model file, and the versions of their formats.
//!
//! A run [claims](Folder::claim) a [`Folder`], and ends by handing its [`Outcome`] to
//! [`Folder::finish`]. [`Model::open`] reads the model of a run from any release.
//!
//! A [`Model`] is an encoder and a GSMax layer. As a [`GsmaxLayer`], that places items by their features.

mod atomic;
mod copy;
mod draft;
mod edits;
mod error;
mod events;
pub mod files;
mod finish;
mod folder;
mod inspection;
mod layer;
mod log;
mod migrate;
mod model;
mod model_file;
mod page;
mod placed;
mod redraw;
mod tensor_file;
mod versioned;
mod watch;

pub use atomic::{is_same_file, write_whole};
pub use copy::{read_files, write_files};
pub use edits::{Edit, edits_of};
pub use error::{Error, Result};
pub use finish::Outcome;
pub use folder::{Existing, Folder};
pub use gsmax_edits::Error as EditsError;
pub use gsmax_report::{Holdings, Shown};
pub use inspection::{Inspection, Subjects};
pub use layer::GsmaxLayer;
pub use log::Epoch;
pub use model::{Fingerprints, Model};
pub use model_file::ModelId;
pub use page::read_report;
pub use placed::Placed;
pub use redraw::{Redraw, Redrawn};
pub use tensor_file::TensorFile;
pub use versioned::Versioned;
pub use watch::Watch;
