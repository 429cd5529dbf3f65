//! Finds copies and near-copies, such as a burst of video frames. They would look like a sub-class.

use std::collections::HashSet;

use gsmax_analysis::matrix::{dot_products, transposed};
use gsmax_analysis::quantile;
use gsmax_core::rng::Rng;

use crate::points::Points;

/// Distances are taken on so many random axes, which keep them well enough.
const AXES: usize = 16;
/// A burst is this many times smaller than its class. The tightest sub-classes are not.
pub const TIGHTNESS: f32 = 30.0;
/// It is also this many times smaller than its distance from any other item.
const GAP: f32 = 4.0;
/// With few axes such a gap comes by chance, so it must grow until only one item in this many has it.
const CHANCE: f32 = 1000.0;
/// If fewer items would remain, the bursts are all that the class has, and so are its sub-classes.
const MIN_LEFT: usize = 12;

/// The first point of each burst, and every point that is in none.
pub fn distinct(points: &Points) -> Vec<usize> {
    let mut seen = HashSet::new();
    let is_new = |&at: &usize| seen.insert(bytemuck::cast_slice::<f32, u32>(points.row(at)));
    let unequal: Vec<_> = (0..points.len()).filter(is_new).collect();
    if unequal.len() <= MIN_LEFT {
        return unequal;
    }
    let firsts = firsts_of_bursts(&points.select(unequal.iter().copied()));
    if firsts.len() < MIN_LEFT { unequal } else { firsts.iter().map(|&at| unequal[at]).collect() }
}

/// `points` on few enough axes for [`distinct`]. The same `rng` gives the same axes.
pub fn sketch(points: Points, rng: Rng) -> Points {
    if points.width <= AXES {
        return points;
    }
    let axes: Vec<_> = (0..(AXES * points.width) as u32).map(|at| rng.normal(at) as f32).collect();
    Points { values: dot_products(&points.values, &axes, points.width), width: AXES }
}

fn firsts_of_bursts(points: &Points) -> Vec<usize> {
    let (len, columns) = (points.len(), transposed(&points.values, points.width));
    // Differences are exact for near points, where the usual products would cancel.
    let distances = |at: usize| {
        let mut sums = vec![0.0; len];
        for (column, own) in columns.chunks_exact(len).zip(points.row(at)) {
            sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += (value - own).powi(2));
        }
        sums
    };
    let usual = quantile((0..MIN_LEFT).flat_map(distances).map(f64::from), 0.5) as f32;
    let widest = usual / TIGHTNESS.powi(2);
    let gap = GAP.max(CHANCE.powf((points.width as f32).recip())).powi(2);

    let (mut firsts, mut is_copy) = (Vec::new(), vec![false; len]);
    for at in 0..len {
        if is_copy[at] {
            continue;
        }
        firsts.push(at);
        let distances = distances(at);
        let mut near: Vec<_> = distances.iter().copied().filter(|&it| it <= widest).collect();
        if near.len() == 1 {
            continue;
        }
        near.sort_unstable_by(f32::total_cmp);
        near.push(distances.iter().copied().filter(|&it| it > widest).fold(f32::MAX, f32::min));
        let reach = near.windows(2).rfind(|it| it[1] > gap * it[0]).map_or(0.0, |it| it[0]);
        is_copy
            .iter_mut()
            .zip(distances)
            .for_each(|(is_copy, distance)| *is_copy |= distance <= reach);
    }
    firsts
}
