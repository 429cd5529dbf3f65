//! How steeply a logit falls with distance, which decides how confident the layer is.

use gsmax_analysis::first_largest;
use gsmax_analysis::matrix::{dot, squared_length};
use gsmax_core::Groups;

use crate::points::Points;
use crate::sample::MixedSample;

/// Real sub-classes are not Gaussian, so these parts of a Gaussian's gain are tried.
const SOFTENINGS: [f32; 7] = [1.0, 0.7, 0.5, 0.35, 0.25, 0.18, 0.125];

/// The factor from a squared distance to a logit under which the coarse labels are likeliest.
pub fn gain(centres: &Points, groups: &Groups, mixed: &MixedSample) -> f32 {
    let gaussian = -0.5 / variance_between(centres, &mixed.points);
    let gains = SOFTENINGS.map(|softening| softening * gaussian);
    let mut likelihoods = [0.0; SOFTENINGS.len()];
    mixed.points.for_each_distances(centres, |item, all| {
        let own = &all[groups.range(mixed.labels[item] as usize)];
        for (likelihood, gain) in likelihoods.iter_mut().zip(gains) {
            *likelihood += log_mass(own, gain) - log_mass(all, gain);
        }
    });
    gains[first_largest(likelihoods)]
}

/// `ln Σ exp(gain · distance)`.
fn log_mass(distances: &[f32], gain: f32) -> f32 {
    let least = distances.iter().copied().fold(f32::INFINITY, f32::min);
    gain * least
        + distances.iter().map(|distance| (gain * (distance - least)).exp()).sum::<f32>().ln()
}

/// The variance of points about their nearest centre, along the directions in which centres differ.
/// The other directions have no say in a choice between centres.
fn variance_between(centres: &Points, points: &Points) -> f32 {
    let directions = centres.centred();
    let residuals = points.residuals(centres, &points.nearest(centres));
    let (mut along, mut lengths) = (0.0, 0.0);
    for (residual, direction) in residuals.rows().zip(directions.rows().cycle()) {
        along += dot(residual, direction).powi(2);
        lengths += squared_length(direction);
    }
    if lengths > 0.0 { (along / lengths).max(1e-6) } else { 1.0 }
}
