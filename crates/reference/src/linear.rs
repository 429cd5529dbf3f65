//! A linear layer, and what may follow it.

use std::f64::consts::SQRT_2;

use crate::dot;

/// `y[row][o] = Σ x[row][i] w[o][i] + bias[o]`.
pub fn forward(w: &[f64], bias: &[f64], x: &[f64]) -> Vec<f64> {
    let inputs = w.len() / bias.len();
    let outputs = |row| w.chunks(inputs).zip(bias).map(move |(w, bias)| dot(row, w) + bias);
    x.chunks(inputs).flat_map(outputs).collect()
}

/// `x Φ(x)`, where `Φ` is the normal distribution.
pub fn gelu(x: f64) -> f64 {
    x * libm::erfc(-x / SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    #[test]
    fn gelu_follows_the_normal_table() {
        assert_relative_eq!(super::gelu(1.0), 0.841_344_746, epsilon = 1e-9);
        assert_relative_eq!(super::gelu(-2.0), -2.0 * 0.022_750_132, epsilon = 1e-9);
    }
}
