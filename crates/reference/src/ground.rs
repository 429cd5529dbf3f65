//! The chance that a GSMax group is in its ground state.

use gsmax_core::Groups;

use crate::gsmax::log_chances;
use crate::spans;

/// `y[g] = 1 / (1 + Σ exp(x[k] / T))`, where `k` runs over group `g`.
pub fn forward(groups: &Groups, temperature: f64, x: &[f64]) -> Vec<f64> {
    spans(groups, x.len()).map(|group| log_chances(temperature, &x[group])(0.0).exp()).collect()
}

/// `dx[i] = -dy[g] y[g] gsmax(x)[i] / T`, where `g` is the group of `i`.
pub fn backward(groups: &Groups, temperature: f64, x: &[f64], dy: &[f64]) -> Vec<f64> {
    let mut dx = Vec::with_capacity(x.len());
    for (g, group) in spans(groups, x.len()).enumerate() {
        let log_chance = log_chances(temperature, &x[group.clone()]);
        dx.extend(group.map(|i| -dy[g] * (log_chance(0.0) + log_chance(x[i])).exp() / temperature));
    }
    dx
}
