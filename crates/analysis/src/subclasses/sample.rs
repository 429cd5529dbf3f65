//! The items that stand for a class in the search, which is quadratic in their number.

use std::collections::HashSet;

use gsmax_core::rng::Rng;

use super::points::Points;
use crate::Rows;

const MAX_ITEMS: usize = 2048;
/// The items of all the classes that a class is compared with.
const MIXED_ITEMS: usize = 4096;
/// An item's surroundings reach to this many of its own class.
const NEIGHBOURS: usize = 5;
/// It is a stray if other classes are this many times as dense there as its own.
const OUTNUMBERED: f64 = 8.0;
/// However mixed the classes are, no more than one item in this many is left out.
const STRAY_ONE_IN: usize = 8;

pub(super) struct Sample {
    /// In a random order. No two have the same features, since copies would look like a cluster.
    pub items: Vec<u32>,
    /// The fraction of the class that was looked at.
    rate: f64,
}

/// A sample of all the items, with their labels.
pub(super) struct MixedSample {
    pub points: Points,
    pub labels: Vec<u32>,
    rate: f64,
}

impl Sample {
    pub fn new(features: Rows, members: &[u32], rng: Rng) -> Self {
        let (len, mut seen, mut looked) = (members.len() as u32, HashSet::new(), 0);
        let shuffled = (0..len).map(|at| members[rng.shuffled(at, len) as usize]);
        let is_new = |&item: &u32| {
            looked += 1;
            seen.insert(bytemuck::cast_slice::<f32, u32>(features.row(item as usize)))
        };
        let items = shuffled.filter(is_new).take(MAX_ITEMS).collect();
        Self { items, rate: f64::from(looked) / f64::from(len) }
    }

    /// Which of its `points` do not lie deep among other classes. Wrongly labelled items do, and
    /// would otherwise make a sub-class of their own.
    pub fn without_strays(&self, class: u32, points: &Points, mixed: &MixedSample) -> Vec<usize> {
        let mut kept: Vec<_> = (0..points.len()).collect();
        if points.len() < STRAY_ONE_IN {
            return kept;
        }
        let (neighbours, mut crowding) = (points.neighbours(NEIGHBOURS), Vec::new());
        points.for_each_distances(&mixed.points, |at, distances| {
            let reach = neighbours[at][NEIGHBOURS - 1].0;
            let others = distances.iter().zip(&mixed.labels);
            crowding.push(others.filter(|&(&gap, &label)| gap < reach && label != class).count());
        });
        let bar = (OUTNUMBERED * NEIGHBOURS as f64 * mixed.rate / self.rate).max(2.0);
        kept.sort_by_key(|&at| crowding[at]);
        let natives = kept.partition_point(|&at| crowding[at] as f64 <= bar);
        kept.truncate(natives.max(points.len() - points.len() / STRAY_ONE_IN));
        kept
    }
}

impl MixedSample {
    pub fn new(labels: &[u32], rng: Rng, place: impl Fn(&[u32]) -> Points) -> Self {
        let len = labels.len() as u32;
        let items: Vec<_> = (0..len).map(|at| rng.shuffled(at, len)).take(MIXED_ITEMS).collect();
        let (points, rate) = (place(&items), items.len() as f64 / f64::from(len));
        Self { points, labels: items.iter().map(|&item| labels[item as usize]).collect(), rate }
    }
}
