//! The last touches to a partition of polar points.

use gsmax_analysis::matrix::{dot_products, squared_length};
use gsmax_analysis::{first_largest, part_count};

use crate::neighbours::Neighbours;
use crate::points::Points;

const ROUNDS: usize = 10;
/// A part that surrounds the origin has no direction, and must not be given one.
const MAX_STRETCH: f32 = 1.5;
const VOTERS: usize = 10;
/// What the votes of all its neighbours are worth to a point, in mean squared distances from a centre.
const VOTES: f32 = 0.5;
/// A new part starts from one of the worst placed points: one in this many, or this many at least.
const WORST: usize = 10;
/// How much that point's own misfit counts, beside what the others gain by joining it.
const OWN_MISFIT: f32 = 0.2;

/// The centre of each part.
pub fn centres(points: &Points, parts: &[usize]) -> Points {
    let (mut centres, _) = points.means(parts, part_count(parts));
    let usual = usual_length(&centres);
    for centre in centres.values.chunks_exact_mut(points.width) {
        let direction = &mut centre[..points.width - 1];
        let stretch = stretch(squared_length(direction), usual);
        direction.iter_mut().for_each(|value| *value *= stretch);
    }
    centres
}

/// Moves each point to the part that its centre and its neighbours favour. No part is emptied.
pub fn polished(points: &Points, mut parts: Vec<usize>, neighbours: &Neighbours) -> Vec<usize> {
    for _ in 0..ROUNDS {
        let (mut distances, mut sizes) = distances(points, &parts);
        let owns =
            distances.iter().zip(&parts).map(|(row, &own)| row[own]).filter(|it| it.is_finite());
        let vote = VOTES * owns.sum::<f32>() / (VOTERS * parts.len()) as f32;
        let earlier = parts.clone();
        for (point, costs) in distances.iter_mut().enumerate() {
            neighbours.of(point, VOTERS).iter().for_each(|&other| costs[earlier[other]] -= vote);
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
    let ((means, sizes), last) = (points.means(parts, part_count(parts)), points.width - 1);
    let usual = usual_length(&means);
    let squares: Vec<_> = means.rows().map(|mean| squared_length(&mean[..last])).collect();
    let products = dot_products(&points.values, &means.values, points.width);
    let of_point = |((point, products), &own): ((&[f32], &[f32]), &usize)| {
        let distance = |part: usize| {
            let (size, log_length) = (sizes[part] as f32, means.row(part)[last]);
            let (mut square, mut gap) = (squares[part], point[last] - log_length);
            let mut product = products[part] - point[last] * log_length;
            if part == own {
                let rest = size - 1.0;
                square = (size * (size * square - 2.0 * product) + 1.0) / (rest * rest);
                (product, gap) = ((size * product - 1.0) / rest, gap * size / rest);
            }
            let stretch = stretch(square, usual);
            let distance = 1.0 - stretch * (2.0 * product - stretch * square) + gap * gap;
            if distance.is_finite() { distance } else { f32::INFINITY }
        };
        (0..sizes.len()).map(distance).collect()
    };
    (
        points.rows().zip(products.chunks_exact(sizes.len())).zip(parts).map(of_point).collect(),
        sizes,
    )
}

/// The mean length of the parts' mean directions.
fn usual_length(means: &Points) -> f32 {
    let lengths = means.rows().map(|mean| squared_length(&mean[..means.width - 1]).sqrt());
    lengths.sum::<f32>() / means.len() as f32
}

/// What brings a mean direction toward the usual length. A loose part's is short, which puts it
/// near everything, and it would swallow its neighbours' edges.
fn stretch(square: f32, usual: f32) -> f32 {
    (usual / square.max(f32::MIN_POSITIVE).sqrt()).clamp(MAX_STRETCH.recip(), MAX_STRETCH)
}
