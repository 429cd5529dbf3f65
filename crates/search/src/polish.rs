//! The last touches to a partition of polar points.

use gsmax_analysis::{first_largest, part_count};

use crate::neighbours::Neighbours;
use crate::points::Points;

/// Studied.
const ROUNDS: usize = 10;
/// The neighbours that vote on a point's part.
pub const VOTERS: usize = 10;
/// What all their votes are worth, in mean squared distances from a centre. Studied.
const VOTES: f32 = 0.5;
/// A new part starts from one of the worst placed points: one in this many, or this many at least.
const WORST: usize = 10;
/// How much that point's own misfit counts, beside what the others gain by joining it. Studied.
const OWN_MISFIT: f32 = 0.2;

/// Moves each point to the part that its centre and its neighbours favour. No part is emptied, and the
/// last points stay where they are if they are `fixed`.
pub fn polished(
    points: &Points,
    mut parts: Vec<usize>,
    neighbours: &Neighbours,
    fixed: &[bool],
) -> Vec<usize> {
    let is_free =
        |point: usize| (point + fixed.len()).checked_sub(points.len()).is_none_or(|at| !fixed[at]);
    for _ in 0..ROUNDS {
        let (mut distances, mut sizes) = distances(points, &parts);
        let owns =
            distances.iter().zip(&parts).map(|(row, &own)| row[own]).filter(|it| it.is_finite());
        let vote = VOTES * owns.sum::<f32>() / (VOTERS * parts.len()) as f32;
        let earlier = parts.clone();
        for (point, costs) in distances.iter_mut().enumerate().filter(|it| is_free(it.0)) {
            neighbours.0[point].iter().for_each(|&other| costs[earlier[other]] -= vote);
            let best = first_largest(costs.iter().map(|cost| -cost));
            if best != parts[point] && sizes[parts[point]] > 1 {
                sizes[parts[point]] -= 1;
                parts[point] = best;
            }
        }
        if parts == earlier {
            break;
        }
    }
    parts
}

/// Adds parts up to `wanted`, each around a badly placed point that others lie near.
pub fn with_small_parts(points: &Points, mut parts: Vec<usize>, wanted: usize) -> Vec<usize> {
    for new in part_count(&parts)..wanted.min(points.len()) {
        let (distances, mut sizes) = distances(points, &parts);
        let nearest = |(row, &own): (&Vec<f32>, &usize)| match sizes[own] {
            1 => 0.0,
            _ => row.iter().copied().fold(f32::MAX, f32::min),
        };
        let misfits: Vec<_> = distances.iter().zip(&parts).map(nearest).collect();
        let mut worst: Vec<_> = (0..points.len()).filter(|&it| sizes[parts[it]] > 1).collect();
        worst.sort_by(|&a, &b| misfits[b].total_cmp(&misfits[a]));
        worst.truncate(WORST.max(points.len() / WORST));
        let mut groups = Vec::new();
        points.select(worst.iter().copied()).for_each_distances(points, |at, distances| {
            let gains = misfits.iter().zip(distances).map(|(misfit, distance)| misfit - distance);
            let joined: Vec<_> =
                gains.enumerate().filter(|&(it, gain)| gain > 0.0 && it != worst[at]).collect();
            let gain = OWN_MISFIT * misfits[worst[at]] + joined.iter().map(|it| it.1).sum::<f32>();
            groups.push((gain, [worst[at]].into_iter().chain(joined.into_iter().map(|it| it.0))));
        });
        for point in groups.swap_remove(first_largest(groups.iter().map(|it| it.0))).1 {
            if sizes[parts[point]] > 1 {
                sizes[parts[point]] -= 1;
                parts[point] = new;
            }
        }
    }
    parts
}

/// Each point's squared distance from each centre, and the parts' sizes. Its own centre is taken
/// without it: with many axes, a point is near a centre just for being a share of it.
fn distances(points: &Points, parts: &[usize]) -> (Vec<Vec<f32>>, Vec<usize>) {
    let (means, sizes) = points.means(parts, part_count(parts));
    let mut table = Vec::with_capacity(points.len());
    points.for_each_distances(&means, |point, distances| {
        let (mut row, own) = (distances.to_vec(), parts[point]);
        row[own] = match sizes[own] as f32 {
            1.0 => f32::INFINITY,
            size => row[own] * (size / (size - 1.0)).powi(2),
        };
        table.push(row);
    });
    (table, sizes)
}
