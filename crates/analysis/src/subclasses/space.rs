//! The space in which sub-classes are sought.
//!
//! Features are centred, reduced to their principal axes, and whitened by the spread *within* small
//! clusters. That plays down directions that merely vary, and leaves those that separate.

use gsmax_core::rng::Rng;
use rayon::prelude::*;

use super::points::Points;
use super::polar::Polar;
use crate::Rows;
use crate::factorisations::{eigenpairs, orthonormal_columns};
use crate::kmeans::Centres;
use crate::products::{
    PANEL_ROWS, dot_products, parallel_dot_products, second_moments, transposed,
};

const MAX_AXES: usize = 256;
const MIN_AXES: usize = 16;
/// With fewer items than this for each axis, whitening would fit their noise.
const ITEMS_PER_AXIS: usize = 10;
/// The items that the space is fitted on, unless there are more classes than that.
const MAX_ITEMS: usize = 16_384;
const POWER_ROUNDS: usize = 3;
/// The small clusters of a class: up to this many, of about this many items or more.
const MAX_CLUSTERS: usize = 12;
const CLUSTER_ITEMS: usize = 25;
/// The part of the mean variance that is added to each, so that faint axes are not blown up.
const SHRINKAGE: f64 = 0.2;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Space {
    pub mean: Vec<f32>,
    /// Brings the centred features to about 1, so that no product of them leaves `f32`.
    pub scale: f64,
    /// A row for each axis.
    pub axes: Vec<f32>,
    pub polar: Polar,
}

impl Space {
    /// `classes` holds some items of each class, in a random order.
    pub fn fit(features: Rows, classes: &[&[u32]], rng: Rng) -> Self {
        let share = fair_share(classes);
        let classes: Vec<_> =
            classes.iter().map(|items| &items[..items.len().min(share)]).collect();
        let items = classes.concat();
        let mean: Vec<_> = features.mean().into_iter().map(|mean| mean as f32).collect();
        let offsets = features.iter().flat_map(|row| row.iter().zip(&mean));
        let reach =
            offsets.map(|(&x, &mean)| (f64::from(x) - f64::from(mean)).abs()).fold(0.0, f64::max);
        let scale = if reach > 0.0 { reach.recip() } else { 1.0 };
        let mut space = Self { mean, scale, axes: Vec::new(), polar: Polar(1.0) };

        let count = (items.len() / ITEMS_PER_AXIS).clamp(MIN_AXES, MAX_AXES).min(features.width());
        space.axes = principal_axes(&space.centred(features, &items), features.width(), count, rng);
        let cluster = |(class, items): (usize, &&[u32])| {
            let points = space.project(features, items);
            let clusters = (items.len() / CLUSTER_ITEMS).clamp(1, MAX_CLUSTERS);
            let centres = Centres::fit(&points.values, count, clusters, 1, rng.fork(class as u64));
            let parts = centres.nearest(&points.values);
            (points, parts)
        };
        let clustered: Vec<_> = classes.par_iter().enumerate().map(cluster).collect();
        let residuals = |view: &dyn Fn(&Points) -> Points| -> Vec<f32> {
            let of_class = |(points, parts): &(Points, Vec<usize>)| {
                let points = view(points);
                points.residuals(&points.means(parts, MAX_CLUSTERS).0, parts).values
            };
            clustered.iter().flat_map(of_class).collect()
        };

        let (variances, mut whitening) =
            eigenpairs(&second_moments(&residuals(&Points::clone), count));
        let floor = (SHRINKAGE * variances.iter().sum::<f64>() / count as f64).max(1e-10);
        for (row, variance) in whitening.chunks_exact_mut(count).zip(variances) {
            let factor = (variance.max(0.0) + floor).sqrt().recip() as f32;
            row.iter_mut().for_each(|weight| *weight *= factor);
        }
        space.axes = dot_products(&whitening, &transposed(&space.axes, features.width()), count);
        let whitened = |points: &Points| Points {
            values: dot_products(&points.values, &whitening, count),
            ..*points
        };
        let values = residuals(&|points| space.polar.apply(&whitened(points)));
        space.polar = Polar::fit(&Points { values, width: count + Polar::ADDED_COLUMNS });
        space
    }

    /// Where `items` lie on the axes.
    pub fn project(&self, features: Rows, items: &[u32]) -> Points {
        let width = self.mean.len();
        let panel = |items| dot_products(&self.centred(features, items), &self.axes, width);
        let panels: Vec<_> = items.par_chunks(PANEL_ROWS).map(panel).collect();
        Points { values: panels.concat(), width: self.axes.len() / width }
    }

    /// From a gradient on the axes to one on the features.
    pub fn pull_back(&self, gradient: &[f32]) -> Vec<f32> {
        let sums = dot_products(gradient, &transposed(&self.axes, self.mean.len()), gradient.len());
        sums.into_iter().map(|sum| (f64::from(sum) * self.scale) as f32).collect()
    }

    fn centred(&self, features: Rows, items: &[u32]) -> Vec<f32> {
        // A new item may lie any distance out, and its products must stay finite too.
        let offset = |(&x, &mean): (&f32, &f32)| {
            ((f64::from(x) - f64::from(mean)) * self.scale).clamp(-1e6, 1e6) as f32
        };
        let mut values = Vec::with_capacity(items.len() * self.mean.len());
        for &item in items {
            values.extend(features.row(item as usize).iter().zip(&self.mean).map(offset));
        }
        values
    }
}

/// The most items that each class may give, if all together are to give [`MAX_ITEMS`].
fn fair_share(classes: &[&[u32]]) -> usize {
    let total = |share: usize| classes.iter().map(|items| items.len().min(share)).sum::<usize>();
    let shares: Vec<_> = (1..=MAX_ITEMS).collect();
    shares.partition_point(|&share| total(share) <= MAX_ITEMS).max(2)
}

/// `count` orthonormal rows that hold most of the variance, by subspace iteration.
fn principal_axes(centred: &[f32], width: usize, count: usize, rng: Rng) -> Vec<f32> {
    let mut axes: Vec<_> = (0..(count * width) as u32).map(|at| rng.normal(at) as f32).collect();
    let (columns, items) = (transposed(centred, width), centred.len() / width);
    for _ in 0..POWER_ROUNDS {
        let scores = transposed(&parallel_dot_products(centred, &axes, width), count);
        let stretched = parallel_dot_products(&columns, &scores, items);
        axes = transposed(&orthonormal_columns(&stretched, count), count);
    }
    axes
}
