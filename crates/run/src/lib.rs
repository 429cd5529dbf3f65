//! What gsmax stores: the run folder, its one model file, and the versions of their formats.
//!
//! A run [claims](Folder::claim) a [`Folder`], and ends by handing its [`Outcome`] to
//! [`Folder::finish`]. [`Model::open`] reads the model of a run from any release.

mod atomic;
mod copy;
mod draft;
mod error;
mod events;
pub mod files;
mod finish;
mod folder;
mod log;
mod migrate;
mod model;
mod model_file;
mod page;
mod placed;
mod tensor_file;
mod versioned;

pub use atomic::{is_same_file, write_whole};
pub use copy::{read_files, write_files};
pub use error::{Error, Result};
pub use finish::Outcome;
pub use folder::{Existing, Folder};
pub use gsmax_report::Error as ReportError;
pub use log::Epoch;
pub use model::{Fingerprints, Kind, Model, Searched, Trained};
pub use model_file::ModelId;
pub use page::{names_of, read_names, read_report, rewrite_page};
pub use placed::Placed;
pub use tensor_file::TensorFile;
pub use versioned::Versioned;
