//! Finds the sub-classes in fixed features, and how many there are. Start at [`Search`].
//!
//! 1. A `screen` sets wild cells and columns of row numbers aside, and near-`copies` count as one.
//! 2. A `metric` is learnt from near neighbours. It gives the `space` that all later steps work in.
//! 3. Each class is `split` on its own. Small far groups are `rare` sub-classes. For the rest, several
//!    `draft`s each give a partition of every size. They decide the `count`, and their `consensus`
//!    gets a `polish`.
//! 4. A GSMax `layer` starts at the parts' centres, and its `training` ends the search.

mod consensus;
mod copies;
mod count;
mod draft;
mod factorisations;
mod gain;
mod growth;
mod layer;
mod metric;
mod neighbours;
mod neurons;
mod noise;
mod parts;
mod points;
mod polar;
mod polish;
mod prepared;
mod rare;
mod sample;
mod screen;
mod search;
mod settings;
mod space;
mod split;
mod subclasses;
mod support;
mod survey;
mod training;
mod warnings;

pub use growth::Growth;
pub use layer::{Layer, LayerParts};
pub use screen::Screen;
pub use settings::{Search, Stage};
pub use subclasses::{Flaws, Subclasses};
pub use support::Support;
pub use warnings::Warning;

/// Returns [`gsmax_core::Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(gsmax_core::Error::Invalid(format!($($message)+)));
        }
    };
}
use require;

fn go_on(observer: &dyn gsmax_observe::Observer) -> gsmax_core::Result<()> {
    if observer.is_cancelled() { Err(gsmax_core::Error::Cancelled) } else { Ok(()) }
}
