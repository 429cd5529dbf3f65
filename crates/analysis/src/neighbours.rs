//! Each item's nearest neighbours in its own class.

use std::iter::repeat;

use gsmax_core::Result;
use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::labels::members;
use crate::matrix::dot_products;
use crate::ranking::cheapest_others;
use crate::{Rows, require};

/// The most items of one class that are searched, so that time grows only linearly beyond it.
const MAX_CANDIDATES: usize = 4096;
/// Items whose cosines are computed together: enough to repay packing the candidates.
const BLOCK: usize = 256;
/// Keeps these draws apart from any others that are made from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"neighbor");

/// For each item, the `nearest` other items with the same label, nearest first, by the cosine of
/// the `features` once the mean of all the items is taken off. `nearest` is 1 to 1,024.
///
/// In a class of more than 4,096 items, the neighbours come from that many, drawn by `seed`. In a
/// class with too few items they repeat, and an item that is alone is its own neighbour.
pub fn nearest_neighbours(
    features: Rows,
    labels: &[u32],
    nearest: usize,
    seed: u64,
) -> Result<Vec<u32>> {
    let (rows, items) = (features.len(), labels.len());
    require!(rows == items, "there are {rows} rows of features but {items} labels");
    require!(
        (1..=1024).contains(&nearest),
        "{nearest} neighbours are asked for, outside 1 to 1024"
    );
    let (classes, mean, rng) = (members(labels), features.mean(), Rng::new(seed).fork(STREAM));

    let search_class = |(class, items): &(usize, Vec<u32>)| {
        nearest_among(features, &mean, items, &sample(items, rng.fork(*class as u64)), nearest)
    };
    let found: Vec<_> = classes.par_iter().map(search_class).collect();

    let mut table = vec![0; items * nearest];
    for ((_, items), found) in classes.iter().zip(found) {
        for (&item, neighbours) in items.iter().zip(found.chunks_exact(nearest)) {
            table[item as usize * nearest..][..nearest].copy_from_slice(neighbours);
        }
    }
    Ok(table)
}

/// For each of some `items`, its `nearest` others among the `candidates`, by the cosine around a `mean`.
pub fn nearest_among(
    features: Rows,
    mean: &[f64],
    items: &[u32],
    candidates: &[u32],
    nearest: usize,
) -> Vec<u32> {
    let directions = features.directions(candidates, mean);
    let search_block = |block: &[u32]| {
        let cosines = dot_products(&features.directions(block, mean), &directions, mean.len());
        let mut found = Vec::with_capacity(block.len() * nearest);
        for (&item, cosines) in block.iter().zip(cosines.chunks_exact(candidates.len())) {
            let costs = cosines.iter().map(|cosine| -cosine).zip(candidates.iter().copied());
            let best = cheapest_others(item, costs, nearest);
            let others = best.iter().cycle().map(|&(_, other)| other);
            found.extend(others.chain(repeat(item)).take(nearest));
        }
        found
    };
    items.par_chunks(BLOCK).flat_map_iter(search_block).collect()
}

pub(crate) fn sample(items: &[u32], rng: Rng) -> Vec<u32> {
    let places =
        (0..items.len().min(MAX_CANDIDATES) as u32).map(|at| rng.shuffled(at, items.len() as u32));
    let mut sample: Vec<_> = places.map(|place| items[place as usize]).collect();
    sample.sort_unstable();
    sample
}
