//! The search, on data whose sub-classes are known.

mod clusters;
mod counts;
mod data;
mod dirt;
mod layer;
mod novelty;
