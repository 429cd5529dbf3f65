//! Splits a class into a given number of parts: spectral clustering, and then a polish.

use gsmax_core::rng::Rng;

use super::graph::Cuts;
use super::points::Points;
use crate::kmeans::Centres;
use crate::products::{dot_products, squared_length};
use crate::ranking::first_largest;

const STARTS: u64 = 5;
const POLISH_ROUNDS: usize = 3;
/// A part that surrounds the origin has no direction, and must not be given one.
const MAX_STRETCH: f32 = 1.5;

/// The centres of up to `count` parts of `points`, the largest part first.
pub(super) fn centres(points: &Points, cuts: &Cuts, count: usize, rng: Rng) -> Points {
    let count = count.min(points.len());
    let mut directions = Vec::with_capacity(points.len() * count);
    for row in cuts.vectors.rows().map(|row| &row[..count]) {
        let length = squared_length(row).sqrt().max(f32::MIN_POSITIVE);
        directions.extend(row.iter().map(|value| value / length));
    }
    let mut parts = Centres::fit(&directions, count, count, STARTS, rng).nearest(&directions);
    for _ in 0..POLISH_ROUNDS {
        parts = polished(points, &parts, count);
    }
    let (mut centres, sizes) = points.means(&parts, count);
    let usual = usual_length(&centres, &sizes);
    for centre in centres.values.chunks_exact_mut(points.width) {
        let direction = &mut centre[..points.width - 1];
        let stretch = stretch(squared_length(direction), usual);
        direction.iter_mut().for_each(|value| *value *= stretch);
    }
    let mut order: Vec<_> = (0..count).filter(|&part| sizes[part] > 0).collect();
    order.sort_by_key(|&part| std::cmp::Reverse(sizes[part]));
    centres.select(order)
}

/// The index of the centre that is nearest to each point.
pub(super) fn nearest(points: &Points, centres: &Points) -> Vec<usize> {
    let mut parts = Vec::with_capacity(points.len());
    points.for_each_distances(centres, |_, distances| {
        parts.push(first_largest(distances.iter().map(|distance| -distance)));
    });
    parts
}

/// Moves each point to the nearest centre, its own being taken without it: with many axes, a point
/// is near its own centre just for being a share of it.
fn polished(points: &Points, parts: &[usize], count: usize) -> Vec<usize> {
    let ((means, sizes), last) = (points.means(parts, count), points.width - 1);
    let usual = usual_length(&means, &sizes);
    let squares: Vec<_> = means.rows().map(|mean| squared_length(&mean[..last])).collect();
    let products = dot_products(&points.values, &means.values, points.width);
    let mut left = sizes.clone();
    let place = |((point, products), &own): ((&[f32], &[f32]), &usize)| {
        let nearness = |part: usize| {
            let (size, log_length) = (sizes[part] as f32, means.row(part)[last]);
            let (mut square, mut gap) = (squares[part], point[last] - log_length);
            let mut product = products[part] - point[last] * log_length;
            if part == own {
                let rest = size - 1.0;
                square = (size * (size * square - 2.0 * product) + 1.0) / (rest * rest);
                (product, gap) = ((size * product - 1.0) / rest, gap * size / rest);
            }
            let stretch = stretch(square, usual);
            let nearness = stretch * (2.0 * product - stretch * square) - gap * gap;
            if sizes[part] > 0 { nearness } else { f32::NEG_INFINITY }
        };
        let part = if left[own] > 1 { first_largest((0..count).map(nearness)) } else { own };
        left[own] -= usize::from(part != own);
        part
    };
    points.rows().zip(products.chunks_exact(count)).zip(parts).map(place).collect()
}

/// The mean length of the parts' mean directions.
fn usual_length(means: &Points, sizes: &[usize]) -> f32 {
    let lengths = means.rows().map(|mean| squared_length(&mean[..means.width - 1]).sqrt());
    lengths.sum::<f32>() / sizes.iter().filter(|&&size| size > 0).count() as f32
}

/// What brings a mean direction toward the usual length. A loose part's is short, which puts it
/// near everything, and it would swallow its neighbours' edges.
fn stretch(square: f32, usual: f32) -> f32 {
    (usual / square.max(f32::MIN_POSITIVE).sqrt()).clamp(MAX_STRETCH.recip(), MAX_STRETCH)
}
