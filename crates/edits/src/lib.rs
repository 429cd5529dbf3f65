//! A user's edits to the sub-classes of a run, and the tables that show them.
//!
//! A model's *neurons* are the sub-classes as they were found; its [`Layout`] lists them. Each neuron's
//! items fall into four *quarters*. An edited [`Subclass`] is a set of quarters with a number and a name.
//! [`Edits`] holds all of those, and the [`Item`]s that were moved or whose labels were kept.
//! A [`Tree`] nests the neurons in broader [`Groups`].
//!
//! The page has the same rules in JavaScript. `tests/cases.json` runs against both.

mod assignments;
mod edits;
mod error;
mod file;
mod item;
mod layout;
mod operations;
mod reading;
mod subclass;
mod tree;
mod writing;

pub use assignments::{Assignment, Assignments};
pub use edits::Edits;
pub use error::Error;
pub use item::{Item, Located};
pub use layout::Layout;
pub use subclass::{PIECES, Quarters, Subclass};
pub use tree::{Fork, Groups, Tree};
