//! The items that stand for a class in the search, which is quadratic in their number.

use gsmax_analysis::matrix::PANEL_ROWS;
use gsmax_analysis::{Rows, shuffled};
use gsmax_core::rng::Rng;

use crate::copies::{distinct, sketch};
use crate::points::Points;
use crate::space::Centring;

const MAX_ITEMS: usize = 2048;
/// The items of a class among which copies are sought.
const COMPARED_ITEMS: usize = 8192;
/// The items of all the classes that a class is compared with.
const MIXED_ITEMS: usize = 4096;
/// An item's surroundings reach to this many of its own class.
pub const SURROUNDING: usize = 5;
/// It is a stray if other classes are this many times as dense there as its own. Studied.
const OUTNUMBERED: f64 = 8.0;
/// However mixed the classes are, no more than one item in this many is left out.
const STRAY_ONE_IN: usize = 8;

pub struct Sample {
    /// In a random order, and without copies.
    pub items: Vec<u32>,
    pub copies: usize,
    /// The fraction of the class's distinct items that it has.
    rate: f64,
}

/// Some items of all the classes, with their labels.
pub struct MixedSample {
    pub points: Points,
    pub labels: Vec<u32>,
    rate: f64,
}

impl Sample {
    pub fn new(features: Rows, centring: &Centring, members: &[u32], rng: Rng) -> Self {
        let compared = shuffled(members, COMPARED_ITEMS, rng.fork(0));
        let panel = |items| sketch(centring.apply(features, items), rng.fork(1));
        let distinct = distinct(&Points::stacked(compared.chunks(PANEL_ROWS).map(panel)));
        let items: Vec<_> = distinct.iter().take(MAX_ITEMS).map(|&at| compared[at]).collect();
        let rate = (compared.len() * items.len()) as f64 / (members.len() * distinct.len()) as f64;
        Self { items, copies: compared.len() - distinct.len(), rate }
    }

    /// Which of its `points` do not lie deep among other classes. Wrongly labelled items do, and
    /// would otherwise make a sub-class of their own.
    pub fn without_strays(&self, class: u32, points: &Points, mixed: &MixedSample) -> Vec<usize> {
        let mut kept: Vec<_> = (0..points.len()).collect();
        if points.len() < STRAY_ONE_IN {
            return kept;
        }
        let crowding = mixed.crowding(class, points, self.rate);
        kept.sort_by(|&a, &b| crowding[a].total_cmp(&crowding[b]));
        let natives = kept.partition_point(|&at| crowding[at] <= 1.0);
        kept.truncate(natives.max(points.len() - points.len() / STRAY_ONE_IN));
        kept.sort_unstable();
        kept
    }
}

impl MixedSample {
    /// Items from the `samples` of the classes, each class by its true size.
    pub fn items(samples: &[Sample], rng: Rng) -> (Vec<u32>, Vec<u32>, f64) {
        let distinct = |sample: &Sample| sample.items.len() as f64 / sample.rate;
        let rate = MIXED_ITEMS as f64 / samples.iter().map(distinct).sum::<f64>();
        let rate = samples.iter().map(|sample| sample.rate).fold(rate, f64::min);
        let of_class = |(class, sample): (u32, &Sample)| {
            let items = shuffled(&sample.items, (rate * distinct(sample)).ceil() as usize, rng);
            items.into_iter().map(move |item| (item, class))
        };
        let (items, labels) = (0..).zip(samples).flat_map(of_class).unzip();
        (items, labels, rate)
    }

    pub fn new(points: Points, labels: Vec<u32>, rate: f64) -> Self {
        Self { points, labels, rate }
    }

    /// How far other classes outnumber `class` around each of its `points`; above 1, it is a stray.
    /// There are more than [`SURROUNDING`] of them, drawn at this `rate`.
    pub fn crowding(&self, class: u32, points: &Points, rate: f64) -> Vec<f64> {
        let others =
            self.points.select((0..self.labels.len()).filter(|&it| self.labels[it] != class));
        if others.len() == 0 {
            return vec![0.0; points.len()];
        }
        let bar = (OUTNUMBERED * SURROUNDING as f64 * self.rate / rate).max(2.0);
        let (neighbours, mut crowding) = (points.neighbours(SURROUNDING), Vec::new());
        points.for_each_distances(&others, |at, distances| {
            let reach = neighbours[at][SURROUNDING - 1].0;
            crowding.push(distances.iter().filter(|&&it| it < reach).count() as f64 / bar);
        });
        crowding
    }
}
