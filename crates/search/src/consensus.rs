//! The partition that several drafts agree on, and how far they agree.

use gsmax_analysis::first_largest;
use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::parts::{Gram, Parts};
use crate::polish::part_count;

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

/// For each part, the mean Jaccard index with the part most like it in each draft.
pub fn stability(parts: &[usize], drafts: &[Vec<usize>]) -> Vec<f32> {
    let count = part_count(parts);
    let overlaps: Vec<_> = drafts.iter().map(|draft| best_overlaps(parts, count, draft)).collect();
    let mean = |part: usize| overlaps.iter().map(|it| it[part]).sum::<f32>() / drafts.len() as f32;
    (0..count).map(mean).collect()
}

fn best_overlaps(ours: &[usize], count: usize, theirs: &[usize]) -> Vec<f32> {
    let their_count = part_count(theirs);
    let (mut both, mut their_sizes) = (vec![vec![0; their_count]; count], vec![0; their_count]);
    for (&our, &their) in ours.iter().zip(theirs) {
        both[our][their] += 1;
        their_sizes[their] += 1;
    }
    let best = |both: Vec<usize>| {
        let size: usize = both.iter().sum();
        let jaccard =
            |(&both, theirs): (&usize, &usize)| both as f32 / (size + theirs - both).max(1) as f32;
        both.iter().zip(&their_sizes).map(jaccard).fold(0.0, f32::max)
    };
    both.into_iter().map(best).collect()
}
