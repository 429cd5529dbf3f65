//! The page, the pictures and the tables of a finished gsmax run.
//!
//! Each writer takes any [`Write`](std::io::Write), so the caller decides how a file is replaced.

mod assignments;
mod canvas;
mod contents;
mod names;
mod page;
mod picture;
mod study;

pub use assignments::{Assignment, write_assignments};
pub use picture::{Panel, Strip, write_picture};

// These join the workspace's crates to each other, and change with them.
#[doc(hidden)]
pub use self::{
    assignments::write_named_assignments,
    contents::Report,
    names::Names,
    study::{FirstLayer, Study, Subject},
};
