//! The page, the pictures and the tables of a finished gsmax run.
//!
//! [`Results`] and an [`Inspector`] make a [`Report`], which writes the page. Each writer takes any
//! [`Write`](std::io::Write), so the caller decides how a file is replaced.

mod assignments;
mod canvas;
mod compose;
mod contact_sheet;
mod contents;
mod contrasts;
mod describe;
mod error;
mod label_errors;
mod layout;
mod migrate;
mod names;
mod names_file;
mod page;
mod report;
mod results;
mod segments;
mod slices;
mod words;

pub use assignments::{Assignment, Assignments};
pub use contact_sheet::{Panel, Strip, write_contact_sheet};
pub use contrasts::Contrasts;
pub use describe::Describer;
pub use error::Error;
pub use layout::Layout;
pub use names::Names;
pub use report::Report;
pub use results::{Gradients, Inspector, Results};
pub use slices::{Slice, Slices};
pub use words::Words;
