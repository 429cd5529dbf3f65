//! The partition that trees of two kinds agree on.
//!
//! The drafts' trees favour compact parts. Those of ties follow chains of neighbours, and so keep a long
//! or bent sub-class whole.

use gsmax_analysis::{part_count, shuffled};
use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::draft::Draft;
use crate::neighbours::Neighbours;
use crate::points::Points;
use crate::survey::Survey;
use crate::tree::Tree;

/// The trees of ties. Studied.
const TIE_TREES: u64 = 8;
/// With the count known, more points only help. Such a tree takes so many, if a draft has fewer. Studied.
const TAKEN: usize = 800;
/// Distance only decides between parts that have no ties.
const DISTANCE: f64 = 1e-6;

/// Each of a class's points' part among `count`, by the tree of how often the others part two points.
pub fn consensus(survey: &Survey, count: usize, rng: Rng) -> Vec<usize> {
    let (Survey { points, drafts, scale, .. }, len) = (survey, survey.points.len());
    if count == 1 {
        return vec![0; len];
    }
    let of_draft = |Draft { taken, tree, .. }: &Draft| extended(points, taken, tree.cut(count));
    let of_ties = |number| {
        let size = TAKEN.min(4 * len / 5).max(scale.taken);
        let taken = shuffled(&Vec::from_iter(0..len), size, rng.fork(number));
        let tree = tree_of_ties(&points.select(taken.iter().copied()), scale.neighbours);
        extended(points, &taken, tree.cut(count))
    };
    let mut votes: Vec<_> = (0..TIE_TREES).into_par_iter().map(of_ties).collect();
    votes.extend(drafts.iter().map(of_draft));

    let mut apart = vec![vec![0.0; len]; len];
    for (point, row) in apart.iter_mut().enumerate() {
        for parts in &votes {
            row.iter_mut()
                .zip(parts)
                .for_each(|(sum, &part)| *sum += f32::from(part != parts[point]));
        }
    }
    Tree::ward(&apart).cut(count)
}

/// Merges the parts whose points share the most neighbours.
fn tree_of_ties(points: &Points, neighbours: usize) -> Tree {
    let (len, distances) = (points.len(), points.distances());
    let mut links: Vec<_> = (0..len).map(|point| vec![(point, 1.0)]).collect();
    for (point, near) in Neighbours::new(points, neighbours).0.iter().enumerate() {
        for &other in near {
            links[point].push((other, 0.5 / near.len() as f64));
            links[other].push((point, 0.5 / near.len() as f64));
        }
    }
    let mut ties = vec![0.0; len * len];
    for shared in &links {
        for (a, first) in shared {
            shared.iter().for_each(|(b, second)| ties[a * len + b] += first * second);
        }
    }
    let most = ties.iter().copied().fold(0.0, f64::max);
    Tree::average(len, |a, b| most - ties[a * len + b] + DISTANCE * f64::from(distances[a][b]))
}

/// From the parts of the `taken` points to those of all. Each of the others goes to the nearest centre.
fn extended(points: &Points, taken: &[usize], own: Vec<usize>) -> Vec<u32> {
    let (centres, _) = points.select(taken.iter().copied()).means(&own, part_count(&own));
    let mut parts = points.nearest(&centres);
    taken.iter().zip(own).for_each(|(&point, part)| parts[point] = part);
    parts.into_iter().map(|part| part as u32).collect()
}
