//! How well the features tell the classes apart, with nothing fitted.

use gsmax_analysis::{Rows, first_largest, members, nearest_neighbours};
use gsmax_core::Result;
use gsmax_core::rng::Rng;

/// So many items give the figure to about a point.
const SAMPLE: usize = 3000;
const VOTERS: usize = 5;
/// With fewer items of each class in the sample, an item's own class could not win the vote.
const FEWEST_OF_A_CLASS: usize = 5;

/// How often the nearest other items of a sample vote for an item's class. The search's own layer has seen
/// every item, and would get most of them right even in noise.
pub(crate) fn by_neighbours(features: Rows, labels: &[u32], seed: u64) -> Result<Option<f64>> {
    let (all, size, rng) = (features.len() as u32, features.len().min(SAMPLE), Rng::new(seed));
    if !(2..=size / FEWEST_OF_A_CLASS).contains(&members(labels).len()) {
        return Ok(None);
    }
    let sample: Vec<_> = (0..size as u32).map(|at| rng.shuffled(at, all) as usize).collect();
    let values = Vec::from_iter(sample.iter().map(|&item| features.row(item))).concat();
    let nearest =
        nearest_neighbours(Rows::new(&values, features.width())?, &vec![0; size], VOTERS, seed)?;
    let class = |at: usize| labels[sample[at]];
    let is_right = |(at, voters): &(usize, &[u32])| {
        let votes: Vec<_> = voters.iter().map(|&it| class(it as usize)).collect();
        let counts = votes.iter().map(|vote| votes.iter().filter(|&it| it == vote).count());
        votes[first_largest(counts)] == class(*at)
    };
    Ok(Some(nearest.chunks(VOTERS).enumerate().filter(is_right).count() as f64 / size as f64))
}
