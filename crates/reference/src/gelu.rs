//! The Gaussian error linear unit.

use std::f64::consts::{SQRT_2, TAU};

/// `x Φ(x)`, where `Φ` is the normal distribution.
pub fn forward(x: f64) -> f64 {
    x * distribution(x)
}

/// Its derivative.
pub fn slope(x: f64) -> f64 {
    distribution(x) + x * (-x * x / 2.0).exp() / TAU.sqrt()
}

fn distribution(x: f64) -> f64 {
    libm::erfc(-x / SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    #[test]
    fn it_follows_the_normal_table() {
        assert_relative_eq!(super::forward(1.0), 0.841_344_746, epsilon = 1e-9);
        assert_relative_eq!(super::forward(-2.0), -2.0 * 0.022_750_132, epsilon = 1e-9);
        assert_relative_eq!(super::slope(1.0), 0.841_344_746 + 0.241_970_725, epsilon = 1e-9);
    }
}
