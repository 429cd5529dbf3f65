//! Every op's benchmark, by the kind of its shape.

mod flat;
mod grouped;
mod heads;
mod images;
mod tokens;

use crate::benchmark::Benchmark;

/// All of them. Those of one op are neighbours.
pub fn benchmarks() -> Vec<Benchmark> {
    [grouped::all(), flat::all(), images::all(), heads::all(), tokens::all()].concat()
}
