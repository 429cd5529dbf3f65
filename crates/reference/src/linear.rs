//! A linear layer.

use crate::dot;

/// `y[row][o] = Σ x[row][i] w[o][i] + bias[o]`.
pub fn forward(w: &[f64], bias: &[f64], x: &[f64]) -> Vec<f64> {
    let inputs = w.len() / bias.len();
    let outputs = |row| w.chunks(inputs).zip(bias).map(move |(w, bias)| dot(row, w) + bias);
    x.chunks(inputs).flat_map(outputs).collect()
}
