//! Finds small sub-classes that lie far from the rest, among all the items of a class.
//!
//! A sample has too few of their items, and a score that is a mean over items hardly sees them.

use gsmax_analysis::matrix::PANEL_ROWS;
use gsmax_analysis::{Rows, cheapest_others, quantile};
use rayon::prelude::*;

use crate::copies::TIGHTNESS;
use crate::points::Points;
use crate::space::Space;

pub const MIN_ITEMS: usize = 10;
/// The drafts find a sub-class that has more than one item in this many.
const ONE_IN: usize = 16;
/// An item's remoteness is its distance from the fourth nearest of so many others.
const LANDMARKS: usize = 256;
const LANDMARK_RANK: usize = 4;
/// The most remote items, among which the groups are sought.
const CANDIDATES: usize = 512;
/// The nearest outsider's squared distance from a group's centre is at least this many times that of
/// the farthest member. With few axes it must be more, so as to come by chance only once in `CHANCE`.
const GAP: f32 = 1.25;
const CHANCE: f32 = 1e6;

/// The items of each such group among `members`. `sample` is in a random order.
pub fn rare_groups(
    features: Rows,
    space: &Space,
    members: &[u32],
    sample: &[u32],
) -> Vec<Vec<u32>> {
    if sample.len() < LANDMARKS {
        return Vec::new();
    }
    let landmarks = space.project(features, &sample[..LANDMARKS]);
    let remoteness = |items: &[u32]| {
        let mut found = Vec::with_capacity(items.len());
        space.project(features, items).for_each_distances(&landmarks, |at, distances| {
            let nearest =
                cheapest_others(LANDMARKS, distances.iter().copied().zip(0..), LANDMARK_RANK);
            found.push((nearest.last().map_or(f32::MAX, |it| it.0), items[at]));
        });
        found
    };
    let mut ranked: Vec<_> = members.par_chunks(PANEL_ROWS).flat_map_iter(remoteness).collect();
    let usual = quantile(ranked.iter().map(|it| it.0.into()), 0.9) as f32;
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pool: Vec<_> =
        ranked.iter().take(CANDIDATES.min(members.len() / 4)).map(|it| it.1).collect();
    let candidates = space.project(features, &pool);
    let others: Vec<_> = sample.iter().filter(|item| !pool.contains(item)).collect();
    pool.extend(others);
    let points = space.project(features, &pool);

    let cores: Vec<Vec<_>> = (candidates.neighbours(MIN_ITEMS - 1).iter().enumerate())
        .map(|(seed, near)| near.iter().map(|it| it.1).chain([seed]).collect())
        .collect();
    let centres =
        Points::stacked(cores.iter().map(|core| candidates.select(core.iter().copied()).mean()));
    let (mut groups, mut is_taken) = (Vec::new(), vec![false; pool.len()]);
    centres.for_each_distances(&points, |seed, distances| {
        let mut ranked: Vec<_> = distances.iter().copied().zip(0..).collect();
        // A point is nearer to a centre just for being a share of it.
        let correction = (MIN_ITEMS as f32 / (MIN_ITEMS - 1) as f32).powi(2);
        cores[seed].iter().for_each(|&at| ranked[at].0 *= correction);
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let is_rare = |size: &usize| {
            let group = || ranked[..*size].iter().map(|it| it.1);
            let sampled = group().filter(|&at| at >= candidates.len()).count();
            let items = size - sampled + sampled * members.len() / sample.len();
            items * ONE_IN <= members.len()
                && group().all(|at| !is_taken[at])
                // A burst of near-copies is no more remote than most items, or is very tight.
                && ranked[*size].0 + ranked[size / 2].0 > GAP * usual
                && ranked[size / 2].0 * TIGHTNESS.powi(2) > usual
                && is_an_island(&points, &Vec::from_iter(group()))
        };
        if let Some(size) = group_size(&ranked, points.width).filter(is_rare) {
            ranked[..size].iter().for_each(|it| is_taken[it.1] = true);
            groups.push(ranked[..size].iter().map(|it| pool[it.1]).collect());
        }
    });
    groups
}

/// Whether near neighbours join a `group` into one piece, and nearly all of them lie inside it. The
/// thin end of a tail may lie beyond a gap too, but its inner points are as near to the rest.
fn is_an_island(points: &Points, group: &[usize]) -> bool {
    let (mut pieces, mut mingling) = (Vec::from_iter(0..group.len()), 0);
    points.select(group.iter().copied()).for_each_distances(points, |at, distances| {
        let nearest = cheapest_others(group[at], distances.iter().copied().zip(0..), MIN_ITEMS / 2);
        let inside: Vec<_> =
            nearest.iter().filter_map(|near| group.iter().position(|&it| it == near.1)).collect();
        mingling += usize::from(inside.len() < nearest.len());
        for other in inside {
            let (kept, gone) = (pieces[at], pieces[other]);
            pieces.iter_mut().filter(|piece| **piece == gone).for_each(|piece| *piece = kept);
        }
    });
    10 * mingling < group.len() && pieces.iter().all(|&piece| piece == pieces[0])
}

/// Where the first group ends. A straggler or two may lie beyond its first gap, so the widest one
/// near that is taken.
fn group_size(ranked: &[(f32, usize)], axes: usize) -> Option<usize> {
    let first = (MIN_ITEMS..ranked.len()).find(|&size| ends_at(ranked, size, axes))?;
    let gap = |size: &usize| ranked[*size].0 / ranked[size - 1].0;
    (first..ranked.len().min(first + first / 3)).max_by(|a, b| gap(a).total_cmp(&gap(b)))
}

/// Whether a wide gap follows the first `size` of these rising squared distances.
fn ends_at(ranked: &[(f32, usize)], size: usize, axes: usize) -> bool {
    let [middle, last, next] = [size / 2, size - 1, size].map(|at| ranked[at].0);
    // Among points that lay evenly, the logarithm would rise by this from each to the next. They fill
    // no more dimensions than there are axes, and their own distances show if they fill fewer.
    let usual_step = || {
        let depths = ranked[..size].iter().map(|it| (last / it.0.max(1e-3 * last)).ln());
        (0.7 * depths.sum::<f32>() / size as f32).max(2.0 / axes as f32) / size as f32
    };
    next > GAP * last
        && next - last > last - middle
        && (next / last).ln() > CHANCE.ln() * usual_step()
}
