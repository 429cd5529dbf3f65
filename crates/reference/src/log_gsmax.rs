//! The logarithm of GSMax.

use gsmax_core::Groups;

use crate::gsmax::log_chances;
use crate::spans;

/// `y[i] = x[i] / T - ln(1 + Σ exp(x[k] / T))`, where `k` runs over the group of `i`.
pub fn forward(groups: &Groups, temperature: f64, x: &[f64]) -> Vec<f64> {
    let mut y = Vec::with_capacity(x.len());
    for group in spans(groups, x.len()) {
        let logits = &x[group];
        y.extend(logits.iter().copied().map(log_chances(temperature, logits)));
    }
    y
}

/// `dx[i] = (dy[i] - exp(y[i]) Σ dy[k]) / T`.
pub fn backward(groups: &Groups, temperature: f64, y: &[f64], dy: &[f64]) -> Vec<f64> {
    let mut dx = Vec::with_capacity(y.len());
    for group in spans(groups, y.len()) {
        let sum: f64 = dy[group.clone()].iter().sum();
        dx.extend(group.map(|i| (dy[i] - y[i].exp() * sum) / temperature));
    }
    dx
}
