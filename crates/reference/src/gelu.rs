//! The Gaussian error linear unit.

use std::f64::consts::{FRAC_2_PI, SQRT_2, TAU};

const CUBIC: f64 = 0.044715;

/// `x Φ(x)`, where `Φ` is the normal distribution.
pub fn forward(x: f64) -> f64 {
    x * distribution(x)
}

/// Its derivative.
pub fn slope(x: f64) -> f64 {
    distribution(x) + x * (-x * x / 2.0).exp() / TAU.sqrt()
}

/// The same, with a hyperbolic tangent in the place of `Φ`.
pub fn by_tanh(x: f64) -> f64 {
    x * (1.0 + tangent(x)) / 2.0
}

/// Its derivative.
pub fn slope_by_tanh(x: f64) -> f64 {
    let inner_slope = FRAC_2_PI.sqrt() * (1.0 + 3.0 * CUBIC * x * x);
    (1.0 + tangent(x) + x * (1.0 - tangent(x).powi(2)) * inner_slope) / 2.0
}

fn tangent(x: f64) -> f64 {
    (FRAC_2_PI.sqrt() * (x + CUBIC * x.powi(3))).tanh()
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
