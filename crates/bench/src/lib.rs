//! A benchmark for every op, which `gsmax bench` and `cargo bench` share.
//!
//! A [`Benchmark`] says what an op's shape means and how to fill its tensors. A [`Request`] picks
//! some of them and gives their [`Case`]s, each with one shape, dtype and split into groups. A
//! case's [`Workload`] runs the op, and a [`Stopwatch`] times that beside the limit that binds it.

mod benchmark;
mod group;
mod ops;
mod request;
mod stopwatch;
mod workload;

pub use benchmark::Benchmark;
pub use group::Group;
pub use ops::benchmarks;
pub use request::{Case, Request};
pub use stopwatch::{Limit, Speed, Stopwatch};
pub use workload::{Work, Workload};
