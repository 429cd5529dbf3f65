//! One attempt at a class: a partition of every size, made from a part of its points.
//!
//! Each point is averaged with its neighbours. k-means cuts them into far too many parts. Then the
//! two parts that share the most neighbours for their sizes are merged, again and again.

use gsmax_analysis::first_largest;
use gsmax_analysis::matrix::{dot_products, squared_length};
use gsmax_core::rng::Rng;

use crate::neighbours::Neighbours;
use crate::parts::{Gram, Parts};
use crate::points::Points;
use crate::sample::shuffled;

/// The share of the points that a draft takes, unless it needs more to fill its parts.
const TAKEN: f32 = 0.8;
const SMOOTHED_OVER: usize = 10;
const SMOOTHING_ROUNDS: usize = 2;
const KMEANS_ROUNDS: usize = 8;
/// A point that was not taken goes where most of this many neighbours are.
const VOTERS: usize = 5;

pub struct Draft {
    /// By falling count, down to 1. A count is missed out where a part has emptied.
    levels: Vec<Level>,
    /// For every point of the class, the taken points that decide its part.
    voters: Vec<Vec<usize>>,
}

struct Level {
    count: usize,
    parts: Vec<u16>,
    quality: Quality,
}

/// How good a partition is.
#[derive(Debug, Clone, Copy, Default)]
pub struct Quality {
    /// Of the smoothed points, in the mean.
    pub silhouette: f32,
    /// The same, or its mean over the parts if that is less. A few outliers make a part that is far
    /// from the rest, but not near itself.
    pub separation: f32,
    /// The share of neighbours that it keeps together.
    pub cohesion: f32,
    /// Of the parts' sizes.
    pub entropy: f32,
}

impl Draft {
    /// With up to `most` parts.
    pub fn new(points: &Points, all: &Neighbours, most: usize, smooths: bool, rng: Rng) -> Self {
        let everyone: Vec<_> = (0..points.len()).collect();
        let wanted = (TAKEN * points.len() as f32).ceil() as usize;
        let taken = shuffled(&everyone, wanted.max(most), rng.fork(0));
        let len = taken.len();
        let mut voters = all.among(&taken, (len.isqrt() / 2).max(10).min((len / 8).max(3))).0;
        let neighbours = Neighbours(taken.iter().map(|&point| voters[point].clone()).collect());
        voters.iter_mut().for_each(|voters| voters.truncate(VOTERS));
        taken.iter().enumerate().for_each(|(place, &point)| voters[point] = vec![place]);

        let gram = smoothed_gram(points.select(taken), &neighbours, smooths);
        let mut parts = Parts::clustered(&gram, most.min(len), KMEANS_ROUNDS, rng.fork(1));
        let mut levels = Vec::new();
        loop {
            let (count, ties) = (parts.count(), ties(&parts, &neighbours));
            let quality = Quality::of(&parts, &ties);
            levels.push(Level {
                count,
                parts: parts.of.iter().map(|&it| it as u16).collect(),
                quality,
            });
            if count == 1 {
                return Self { levels, voters };
            }
            let [kept, gone] = most_tied(&parts, &ties);
            parts.merge(kept, gone);
            parts.settle();
        }
    }

    /// The quality with `count` parts, or with the next number that there is.
    pub fn quality(&self, count: usize) -> Quality {
        self.level(count).quality
    }

    /// The part of each of the class's points, at the level for `count`.
    pub fn parts(&self, count: usize) -> Vec<usize> {
        let parts = &self.level(count).parts;
        let elected = |voters: &Vec<usize>| {
            let votes = voters
                .iter()
                .map(|&voter| voters.iter().filter(|&&it| parts[it] == parts[voter]).count());
            voters.get(first_largest(votes)).map_or(0, |&voter| parts[voter].into())
        };
        self.voters.iter().map(elected).collect()
    }

    fn level(&self, count: usize) -> &Level {
        self.levels.iter().rfind(|level| level.count >= count).unwrap_or(&self.levels[0])
    }
}

impl Quality {
    fn of(parts: &Parts, ties: &[f32]) -> Self {
        let share = |&size: &usize| size as f32 / parts.of.len() as f32;
        let sums = parts.silhouettes();
        let silhouette = sums.iter().sum::<f32>() / parts.of.len() as f32;
        let means = sums.iter().zip(&parts.sizes).map(|(sum, &size)| sum / size as f32);
        Self {
            silhouette,
            separation: silhouette.min(means.sum::<f32>() / parts.count() as f32),
            cohesion: ties.iter().step_by(parts.count() + 1).sum::<f32>() / parts.of.len() as f32,
            entropy: parts.sizes.iter().map(share).map(|share| -share * share.ln()).sum(),
        }
    }
}

/// The products of the points with each other, once they are smoothed and centred.
pub fn smoothed_gram(points: Points, neighbours: &Neighbours, smooths: bool) -> Gram {
    let rounds = if smooths { SMOOTHING_ROUNDS } else { 0 };
    let over = (points.len() / 12).clamp(2, SMOOTHED_OVER);
    let points = (0..rounds).fold(points, |it, _| smoothed(&it, neighbours, over)).centred();
    Gram::new(dot_products(&points.values, &points.values, points.width))
}

/// Each polar point half way to the mean of its neighbours, with a direction of length 1 again.
fn smoothed(points: &Points, neighbours: &Neighbours, over: usize) -> Points {
    let mut smoothed = points.clone();
    for (point, row) in smoothed.values.chunks_exact_mut(points.width).enumerate() {
        let near = neighbours.of(point, over);
        let weight = (near.len() as f32).recip();
        for &other in near {
            row.iter_mut().zip(points.row(other)).for_each(|(sum, value)| *sum += weight * value);
        }
        let (direction, log_length) = row.split_at_mut(points.width - 1);
        let inverse = squared_length(direction).sqrt().recip();
        direction.iter_mut().for_each(|value| *value *= inverse);
        log_length[0] /= if near.is_empty() { 1.0 } else { 2.0 };
    }
    smoothed
}

/// For each part and each other, the shares of the first one's neighbours that lie in the second.
fn ties(parts: &Parts, neighbours: &Neighbours) -> Vec<f32> {
    let mut ties = vec![0.0; parts.count().pow(2)];
    for (near, own) in neighbours.0.iter().zip(&parts.of) {
        let (row, weight) = (&mut ties[own * parts.count()..], (near.len() as f32).recip());
        near.iter().for_each(|&other| row[parts.of[other]] += weight);
    }
    ties
}

/// The two parts with the most ties for their sizes. Where none has any, the two nearest.
fn most_tied(parts: &Parts, ties: &[f32]) -> [usize; 2] {
    let count = parts.count();
    let pairs: Vec<_> = (0..count).flat_map(|a| (0..a).map(move |b| [b, a])).collect();
    let density = |&[a, b]: &[usize; 2]| {
        (ties[a * count + b] + ties[b * count + a]) / (parts.sizes[a] * parts.sizes[b]) as f32
    };
    let best = &pairs[first_largest(pairs.iter().map(density))];
    if density(best) > 0.0 {
        return *best;
    }
    let distances = parts.distances();
    pairs[first_largest(pairs.iter().map(|[a, b]| -distances[a * count + b]))]
}
