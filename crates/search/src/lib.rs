//! Finds the sub-classes in fixed features, and how many there are.
//!
//! A [`Search`] holds the settings. Given a row of features and a coarse label for each item, it returns
//! [`Subclasses`]: each item's sub-class, and how far each sub-class can be trusted. Their [`Layer`] is a
//! trained GSMax layer, which places new items.
//!
//! The search first learns a distance under which near neighbours come nearer still. It then builds
//! several trees of each class, and takes the count and the split on which those agree. The layer's
//! neurons start at the centres of the parts.
//!
//! A constant that is marked *studied* was chosen on the scoreboard's training sets, and
//! the study in `scripts/scoreboard` shows how much it matters. The others bound the work, or were set on the
//! made-up clusters of the tests.

mod bearings;
mod consensus;
mod copies;
mod count;
mod draft;
mod evening;
mod example;
mod factorisations;
mod gain;
mod growth;
mod layer;
mod lesson;
mod metric;
mod neighbours;
mod nesting;
mod neurons;
mod noise;
mod novelty;
mod points;
mod polar;
mod polish;
mod prepared;
mod quality;
mod rare;
mod region;
mod sample;
mod scale;
mod screen;
mod search;
mod settings;
mod space;
mod split;
mod subclasses;
mod support;
mod survey;
mod teaching;
mod training;
mod tree;
mod untuned;
mod warnings;
mod witness;

pub use example::Example;
pub use growth::Growth;
pub use layer::{Layer, LayerParts};
pub use novelty::{Calibrated, Novelty};
pub use region::Region;
pub use screen::Screen;
pub use settings::Search;
pub use subclasses::{Flaws, Subclasses};
pub use support::Support;
pub use untuned::Untuned;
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
