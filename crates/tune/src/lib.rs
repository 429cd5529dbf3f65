//! Trains a pretrained encoder further, so that its features show the sub-classes more clearly.
//!
//! A [`Tuning`] first searches a sample of the items in the encoder's own features. It then trains the
//! encoder's top blocks to move each item toward its neighbours in its class and away from all others,
//! under a GSMax layer that starts at the sub-classes of that search. The neighbours are found anew in
//! each round, as the features improve.
//!
//! What it returns is that [`FirstSearch`]. Training makes any split look real, so the search of the
//! tuned features leaves it to the first to judge which are.
//!
//! A constant that is marked *studied* was chosen on the scoreboard's training sets, and
//! the study in `scripts/scoreboard` shows how much it matters.

mod checkpoint;
mod goal;
mod plan;
mod rounds;
mod sample;
mod start;
mod trainer;
mod trust;
mod tuning;

pub use tuning::{FirstSearch, Tuning};
