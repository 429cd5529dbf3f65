//! A softmax over each group, with a ground state.

use gsmax_core::Groups;

use crate::{dot, spans};

/// `y[i] = exp(x[i] / T) / (1 + Σ exp(x[k] / T))`, where `k` runs over the group of `i`.
pub fn forward(groups: &Groups, temperature: f64, x: &[f64]) -> Vec<f64> {
    let mut y = Vec::with_capacity(x.len());
    for group in spans(groups, x.len()) {
        let log_chance = log_chances(temperature, &x[group.clone()]);
        y.extend(group.map(|i| log_chance(x[i]).exp()));
    }
    y
}

/// `dx[i] = y[i] (dy[i] - Σ y[k] dy[k]) / T`.
pub fn backward(groups: &Groups, temperature: f64, y: &[f64], dy: &[f64]) -> Vec<f64> {
    let mut dx = Vec::with_capacity(y.len());
    for group in spans(groups, y.len()) {
        let expectation = dot(&y[group.clone()], &dy[group.clone()]);
        dx.extend(group.map(|i| y[i] * (dy[i] - expectation) / temperature));
    }
    dx
}

/// The logarithm of the chance of a state of this group, from the state's logit.
pub(crate) fn log_chances(temperature: f64, logits: &[f64]) -> impl Fn(f64) -> f64 + use<> {
    // The ground state is a logit of 0, so the shift is never negative.
    let shift = logits.iter().copied().fold(0.0, f64::max);
    let weight = |logit: &f64| ((logit - shift) / temperature).exp();
    let log_total = (weight(&0.0) + logits.iter().map(weight).sum::<f64>()).ln();
    move |logit| (logit - shift) / temperature - log_total
}
