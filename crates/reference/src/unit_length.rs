//! Scales each row to a length of 1.

use gsmax_core::ops::unit_length::LEAST_LENGTH;

use crate::dot;

/// `x / |x|` for each row.
pub fn forward(width: usize, x: &[f64]) -> Vec<f64> {
    let scaled = |row: &[f64]| row.iter().map(|x| x / length(row)).collect::<Vec<_>>();
    x.chunks(width).flat_map(scaled).collect()
}

/// `(dy - y (y · dy)) / |x|` for each row.
pub fn backward(width: usize, x: &[f64], dy: &[f64]) -> Vec<f64> {
    let mut dx = Vec::new();
    for (x, dy) in x.chunks(width).zip(dy.chunks(width)) {
        let (y, length) = (forward(width, x), length(x));
        let along = dot(&y, dy);
        dx.extend((0..width).map(|c| (dy[c] - y[c] * along) / length));
    }
    dx
}

/// What a row is divided by.
pub fn length(row: &[f64]) -> f64 {
    dot(row, row).sqrt().max(LEAST_LENGTH.into())
}
