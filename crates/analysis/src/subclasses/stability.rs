//! How much of a split is in the data, and how much is luck.

use gsmax_core::rng::Rng;
use rayon::prelude::*;

use super::graph::Graph;
use super::partition::{centres, nearest};
use super::points::Points;

const REPEATS: u64 = 5;

/// For each centre, the mean Jaccard index between its points and the part most like them, when the
/// split is repeated with other seeds, each on its own two thirds of the points.
pub(super) fn stability(points: &Points, found: &Points, rng: Rng) -> Vec<f32> {
    let (count, len) = (found.len(), points.len() as u32);
    if count == 1 {
        return vec![1.0];
    }
    let parts = nearest(points, found);
    let repeat = |seed| {
        let rng = rng.fork(seed);
        let some =
            points.select((0..(2 * len).div_ceil(3)).map(|at| rng.shuffled(at, len) as usize));
        let again = centres(&some, &Graph::new(&some).cuts(count, rng), count, rng);
        best_overlaps(&parts, &nearest(points, &again), count)
    };
    let repeats: Vec<_> = (0..REPEATS).into_par_iter().map(repeat).collect();
    (0..count).map(|part| repeats.iter().map(|it| it[part]).sum::<f32>() / REPEATS as f32).collect()
}

fn best_overlaps(ours: &[usize], theirs: &[usize], count: usize) -> Vec<f32> {
    let (mut both, mut their_sizes) = (vec![vec![0; count]; count], vec![0; count]);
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
