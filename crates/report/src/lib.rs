//! The page and the pictures of a finished gsmax run.
//!
//! [`Results`] and an [`Inspector`] make a [`Report`], which writes the page. Each writer takes any
//! [`Write`](std::io::Write), so the caller decides how a file is replaced.

mod canvas;
mod compose;
mod contact_sheet;
mod contents;
mod contrasts;
mod describe;
mod error;
mod holdings;
mod label_errors;
mod likeness;
mod meanings;
mod migrate;
mod page;
mod report;
mod results;
mod segments;
mod shown;
mod slices;
mod traits;
mod words;

pub use contact_sheet::{Panel, Strip, write_contact_sheet};
pub use describe::{Describer, Description};
pub use error::Error;
pub use holdings::Holdings;
pub use label_errors::Decisions;
pub use likeness::{Likeness, Phrases};
pub use meanings::Meanings;
pub use page::Page;
pub use report::{FEWEST_JUDGED, Report};
pub use results::{Gradients, Inspector, Results};
pub use shown::Shown;
pub use slices::{ClassErrors, Slice, Slices};
