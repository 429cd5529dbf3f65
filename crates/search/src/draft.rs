//! One attempt at a class: a partition of every size, made from some of its points.
//!
//! Each point is averaged with its neighbours, which evens out what is particular to it. Ward's tree
//! of those averages gives the partitions.

use gsmax_analysis::matrix::squared_length;
use gsmax_analysis::shuffled;
use gsmax_core::rng::Rng;

use crate::neighbours::Neighbours;
use crate::points::Points;
use crate::quality::Quality;
use crate::tree::Tree;

/// How often each point is averaged with its neighbours. Studied.
const SMOOTHINGS: usize = 2;
/// A silhouette that is so near the best is nearly as good. Studied.
const NEARLY_AS_FAR: f32 = 0.13;

/// How closely a draft looks at a class.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    /// The points that it takes.
    pub taken: usize,
    /// The neighbours that each is averaged with.
    pub neighbours: usize,
    /// The most parts whose quality is measured.
    pub most: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// Its points, among those of the class.
    pub taken: Vec<usize>,
    pub tree: Tree,
    /// With 1, 2, 3 and more parts.
    pub qualities: Vec<Quality>,
}

impl Draft {
    /// Of polar `points`.
    pub fn new(points: &Points, scale: Scale, rng: Rng) -> Self {
        let taken = shuffled(&Vec::from_iter(0..points.len()), scale.taken, rng);
        let mut points = points.select(taken.iter().copied());
        let neighbours = Neighbours::new(&points, scale.neighbours);
        for _ in 0..SMOOTHINGS {
            points = smoothed(&points, &neighbours);
        }
        let distances = points.centred().distances();
        let tree = Tree::ward(&distances);
        let qualities = Quality::of_cuts(&tree, distances, &neighbours, scale.most);
        Self { taken, tree, qualities }
    }

    /// The fewest parts that lie nearly as far apart as any do.
    pub fn plain_count(&self) -> usize {
        let silhouettes = || self.qualities.iter().map(|it| it.silhouette);
        let bar = silhouettes().fold(0.0, f32::max) - NEARLY_AS_FAR;
        1 + silhouettes().position(|it| it >= bar).unwrap_or(0)
    }
}

/// Each polar point half way to the mean of its neighbours, with a direction of length 1 again.
fn smoothed(points: &Points, neighbours: &Neighbours) -> Points {
    let mut smoothed = points.clone();
    for (row, near) in smoothed.values.chunks_exact_mut(points.width).zip(&neighbours.0) {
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
