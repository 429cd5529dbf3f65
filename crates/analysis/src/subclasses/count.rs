//! How many sub-classes a class has.
//!
//! Any cloud can be cut, and a long one cheaply. So a cut counts only if it is clearly cheaper than
//! the best cut of a Gaussian with the same covariance, which has nothing to find.

use std::ops::RangeInclusive;

use gsmax_core::rng::Rng;
use rayon::prelude::*;

use super::graph::{Cuts, Graph};
use super::points::Points;
use super::polar::Polar;
use crate::factorisations::covariance_factor;
use crate::products::{dot_products, second_moments};

/// The most that are found in one class.
pub(super) const MAX_FOUND: usize = 32;
/// A smaller class has a count of 0: there is no telling.
const MIN_ITEMS: usize = 12;
/// Small classes vary more, and their Gaussians are cheap.
const GAUSSIANS: RangeInclusive<usize> = 5..=16;
const GAUSSIAN_POINTS: usize = 3000;
/// The most that the first cut, and then each further one, may cost beside the Gaussians' best.
const FIRST_CUT: f64 = 0.6;
const FURTHER_CUT: f64 = 0.7;
/// The first cut must also lie this many deviations below theirs, which vary widely with few axes.
const DEVIATIONS: f64 = 3.0;

/// `points` lie on the whitened axes, and `cuts` are those of their `polar` graph.
pub(super) fn count(points: &Points, polar: Polar, cuts: &Cuts, rng: Rng) -> usize {
    if points.len() < MIN_ITEMS {
        return 0;
    }
    let (whole, width) = (vec![0; points.len()], points.width);
    let mean = points.means(&whole, 1).0;
    let factor = covariance_factor(&second_moments(&points.residuals(&mean, &whole).values, width));
    let log_cost = |draw| {
        let rng = rng.fork(draw);
        let noise: Vec<_> =
            (0..points.values.len() as u32).map(|at| rng.normal(at) as f32).collect();
        let mut values = dot_products(&noise, &factor, width);
        values.iter_mut().zip(mean.values.iter().cycle()).for_each(|(value, mean)| *value += mean);
        Graph::new(&polar.apply(&Points { values, width })).cuts(2, rng).costs[1].max(1e-7).ln()
    };
    let draws = (GAUSSIAN_POINTS / points.len()).clamp(*GAUSSIANS.start(), *GAUSSIANS.end());
    let logs: Vec<_> = (0..draws as u64).into_par_iter().map(log_cost).collect();
    let centre = logs.iter().sum::<f64>() / draws as f64;
    let variance = logs.iter().map(|log| (log - centre).powi(2)).sum::<f64>() / (draws - 1) as f64;

    let first = FIRST_CUT.min((-DEVIATIONS * variance.sqrt()).exp());
    let is_cheap = |cost: f64, bar: f64| cost < bar * centre.exp();
    match is_cheap(cuts.costs[1], first) {
        true => {
            cuts.costs.iter().take(MAX_FOUND).filter(|&&cost| is_cheap(cost, FURTHER_CUT)).count()
        }
        false => 1,
    }
}
