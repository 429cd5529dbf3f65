//! The partition that several drafts agree on, and how far they agree.

use gsmax_analysis::first_largest;
use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::parts::{Gram, Parts};

const STARTS: u64 = 5;
const COMPACT_VOTES: u64 = 8;
const COMPACT_STARTS: u64 = 3;
const ROUNDS: usize = 30;

/// Up to `count` parts, by k-means on how often two points share a part.
pub fn consensus(drafts: &[Vec<usize>], count: usize, rng: Rng) -> Vec<usize> {
    let len = drafts[0].len();
    let mut together = vec![0.0; len * len];
    for parts in drafts {
        let parts: Vec<_> = parts.iter().map(|&part| part as u32).collect();
        for (row, own) in together.chunks_exact_mut(len).zip(&parts) {
            row.iter_mut().zip(&parts).for_each(|(sum, part)| *sum += f32::from(part == own));
        }
    }
    tightest(&Gram::new(together), count, STARTS, rng)
}

/// Partitions into compact parts, to vote beside the drafts. Those follow chains of neighbours, and so
/// join sub-classes that touch.
pub fn compact_partitions(gram: &Gram, count: usize, rng: Rng) -> Vec<Vec<usize>> {
    (0..COMPACT_VOTES)
        .into_par_iter()
        .map(|it| tightest(gram, count, COMPACT_STARTS, rng.fork(it)))
        .collect()
}

/// The best of several runs of k-means.
fn tightest(gram: &Gram, count: usize, starts: u64, rng: Rng) -> Vec<usize> {
    let start = |start| Parts::clustered(gram, count, ROUNDS, rng.fork(start));
    let mut results: Vec<_> = (0..starts).map(start).collect();
    results.swap_remove(first_largest(results.iter().map(Parts::tightness))).of
}
