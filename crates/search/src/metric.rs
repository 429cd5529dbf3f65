//! Learns the axes of the space from near neighbours, which mostly share a sub-class.
//!
//! Directions in which neighbours differ are played down, and those in which they agree are played
//! up. That helps a network's picture features much, and harms texts and pixels. The coarse labels
//! tell which case it is: the more often the new neighbours share one, the more the new metric counts.

use gsmax_analysis::matrix::{dot_products, parallel_dot_products, squared_length, transposed};
use gsmax_analysis::{Centres, Rows};
use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::factorisations::{eigenpairs, orthonormal_columns};
use crate::points::Points;
use crate::polar::Polar;
use crate::space::{Centring, Space};

const MAX_AXES: usize = 256;
const MIN_AXES: usize = 16;
/// With fewer items than this for each axis, the metric would fit their noise.
const ITEMS_PER_AXIS: usize = 5;
/// The items that the space is fitted on, unless there are more classes than that.
const MAX_ITEMS: usize = 16_384;
const POWER_ROUNDS: usize = 3;
/// The neighbours that the metric is learnt from, and how often they are found anew. Studied.
const NEIGHBOURS: usize = 5;
const WHITENING_ROUNDS: usize = 2;
/// The part of the mean variance that is added to each, so that faint axes are not blown up. Studied.
const SHRINKAGE: f64 = 0.3;
/// A direction in which neighbours agree this much, beside the mean, keeps half its variance. Studied.
const HALF_AGREEMENT: f64 = 0.5;
/// The neighbours whose coarse labels judge a metric.
const JUDGES: usize = 10;
/// The learnt metric's least weight, and the gains in like neighbours over which that grows to 1. Studied.
const MIN_WEIGHT: f32 = 0.25;
const SURE_GAIN: std::ops::Range<f32> = 0.005..0.035;
/// The small clusters that set the unit of length: up to this many a class, of this many items or more.
const MAX_CLUSTERS: usize = 12;
const CLUSTER_ITEMS: usize = 25;

/// `classes` holds some items of each class, in a random order. `judged` has items of all the
/// classes, with their labels; without it, nothing is learnt.
pub fn fit_space(
    features: Rows,
    centring: Centring,
    classes: &[&[u32]],
    judged: Option<(&[u32], &[u32])>,
    rng: Rng,
) -> Space {
    let (share, width) = (fair_share(classes), features.width());
    let classes: Vec<_> = classes.iter().map(|items| &items[..items.len().min(share)]).collect();
    let items = classes.concat();
    let count = (items.len() / ITEMS_PER_AXIS).clamp(MIN_AXES, MAX_AXES).min(width);
    let axes = principal_axes(&centring.apply(features, &items), count, rng.fork(0));
    let mut space = Space { centring, axes, polar: Polar(1.0) };
    let mut classes: Vec<_> = classes.iter().map(|items| space.project(features, items)).collect();

    if let Some((items, labels)) = judged {
        let map = learnt_map(&classes, &space.project(features, items), labels);
        space.axes = dot_products(&map, &transposed(&space.axes, width), count);
        classes.par_iter_mut().for_each(|points| *points = points.times(&map));
    }
    let (unit, polar) = fit_polar(&classes, rng.fork(1));
    space.axes.iter_mut().for_each(|weight| *weight /= unit);
    Space { polar, ..space }
}

/// A square matrix to multiply the points by.
fn learnt_map(classes: &[Points], judged: &Points, labels: &[u32]) -> Vec<f32> {
    let (width, plain) = (judged.width, Points::identity(judged.width).values);
    let whiten = |map: Vec<f32>, _| {
        let differences = |class: &Points| {
            let neighbours = nearest(&class.times(&map).directions());
            pair_moments(&class.directions(), |at| {
                let mutual = neighbours[at].iter().filter(|&&it| neighbours[it].contains(&at));
                let pulls: Vec<_> = mutual.map(|&other| (other, -1.0)).collect();
                [vec![(at, pulls.len() as f32)], pulls].concat()
            })
        };
        scaled_axes(&summed(classes, differences), |it| (it + SHRINKAGE).recip())
    };
    let whitening = (0..WHITENING_ROUNDS).fold(plain.clone(), whiten);
    let agreements = |class: &Points| {
        let points = class.times(&whitening).directions();
        let neighbours = nearest(&points);
        pair_moments(&points, |at| neighbours[at].iter().map(|&other| (other, 1.0)).collect())
    };
    let weighting = scaled_axes(&summed(classes, agreements), |it| it / (it + HALF_AGREEMENT));
    let learnt = dot_products(&weighting, &transposed(&whitening, width), width);

    let gain = purity(&judged.times(&whitening), labels) - purity(judged, labels);
    let sureness = ((gain - SURE_GAIN.start) / (SURE_GAIN.end - SURE_GAIN.start)).clamp(0.0, 1.0);
    let weight = MIN_WEIGHT + (1.0 - MIN_WEIGHT) * sureness;
    // Squared distances under the result are the weighted mean of those under both maps.
    let form = |map: &[f32], weight: f32| {
        let factor = weight / squared_length(&judged.times(map).values).max(f32::MIN_POSITIVE);
        let columns = transposed(map, width);
        dot_products(&columns, &columns, width).into_iter().map(move |it| it * factor.min(1e20))
    };
    let blend: Vec<_> =
        form(&plain, 1.0 - weight).zip(form(&learnt, weight)).map(|(a, b)| a + b).collect();
    scaled_axes(&blend, |it| it)
}

fn nearest(points: &Points) -> Vec<Vec<usize>> {
    let others = |found: Vec<(f32, usize)>| found.into_iter().map(|it| it.1).collect();
    points.neighbours(NEIGHBOURS).into_iter().map(others).collect()
}

/// The sum of `weight · x yᵀ`, over each point `x` and the weighted points `y` that it is `paired` with.
fn pair_moments(points: &Points, paired: impl Fn(usize) -> Vec<(usize, f32)>) -> Vec<f32> {
    let (mut sums, width) = (vec![0.0; points.values.len()], points.width);
    for (at, sum) in sums.chunks_exact_mut(width).enumerate() {
        for (other, weight) in paired(at) {
            sum.iter_mut().zip(points.row(other)).for_each(|(sum, value)| *sum += weight * value);
        }
    }
    dot_products(&transposed(&points.values, width), &transposed(&sums, width), points.len())
}

/// In batches of a fixed size, which bounds the memory and keeps the order of the sum.
fn summed(classes: &[Points], term: impl Fn(&Points) -> Vec<f32> + Sync) -> Vec<f32> {
    let mut total = vec![0.0; classes[0].width.pow(2)];
    for batch in classes.chunks(64) {
        let terms: Vec<_> =
            batch.par_iter().filter(|it| it.len() > NEIGHBOURS).map(&term).collect();
        terms.iter().for_each(|term| total.iter_mut().zip(term).for_each(|(sum, it)| *sum += it));
    }
    total
}

/// The eigenvectors of a matrix's symmetric part. Each one's squared length is the `square` of its
/// eigenvalue over their mean.
fn scaled_axes(matrix: &[f32], square: impl Fn(f64) -> f64) -> Vec<f32> {
    let width = matrix.len().isqrt();
    let symmetric: Vec<_> =
        matrix.iter().zip(transposed(matrix, width)).map(|(a, b)| a + b).collect();
    let (values, mut vectors) = eigenpairs(&symmetric);
    let mean = values.iter().map(|it| it.max(0.0)).sum::<f64>() / width as f64;
    for (vector, value) in vectors.chunks_exact_mut(width).zip(values) {
        let length = square(if mean > 0.0 { value.max(0.0) / mean } else { 1.0 }).sqrt() as f32;
        vector.iter_mut().for_each(|weight| *weight *= length);
    }
    vectors
}

/// The share of the points' nearest neighbours that have their label.
fn purity(points: &Points, labels: &[u32]) -> f32 {
    let neighbours = points.directions().neighbours(JUDGES);
    let alike = |(near, &own): (&Vec<(f32, usize)>, &u32)| {
        near.iter().filter(|it| labels[it.1] == own).count()
    };
    neighbours.iter().zip(labels).map(alike).sum::<usize>() as f32 / (JUDGES * labels.len()) as f32
}

/// The spread of small clusters along one axis, and the polar form for points in that unit.
fn fit_polar(classes: &[Points], rng: Rng) -> (f32, Polar) {
    let cluster = |(class, points): (usize, &Points)| {
        let clusters = (points.len() / CLUSTER_ITEMS).clamp(1, MAX_CLUSTERS);
        Centres::fit(&points.values, points.width, clusters, 1, rng.fork(class as u64))
            .nearest(&points.values)
    };
    let parts: Vec<_> = classes.par_iter().enumerate().map(cluster).collect();
    let residuals = |view: &dyn Fn(&Points) -> Points| {
        Points::stacked(classes.iter().zip(&parts).map(|(points, parts)| {
            let points = view(points);
            points.residuals(&points.means(parts, MAX_CLUSTERS).0, parts)
        }))
    };
    let within = residuals(&Points::clone).values;
    let unit = (squared_length(&within) / within.len() as f32).sqrt().max(1e-5);
    (unit, Polar::fit(&residuals(&|points| Polar(1.0).apply(&points.scaled(unit.recip())))))
}

/// The most items that each class may give, if all together are to give [`MAX_ITEMS`].
fn fair_share(classes: &[&[u32]]) -> usize {
    let total = |share: usize| classes.iter().map(|items| items.len().min(share)).sum::<usize>();
    let shares: Vec<_> = (1..=MAX_ITEMS).collect();
    shares.partition_point(|&share| total(share) <= MAX_ITEMS).max(2)
}

/// `count` orthonormal rows that hold most of the variance, by subspace iteration.
fn principal_axes(centred: &Points, count: usize, rng: Rng) -> Vec<f32> {
    let Points { ref values, width } = *centred;
    let mut axes: Vec<_> = (0..(count * width) as u32).map(|at| rng.normal(at) as f32).collect();
    let columns = transposed(values, width);
    for _ in 0..POWER_ROUNDS {
        let scores = transposed(&parallel_dot_products(values, &axes, width), count);
        let stretched = parallel_dot_products(&columns, &scores, centred.len());
        axes = transposed(&orthonormal_columns(&stretched, count), count);
    }
    axes
}
