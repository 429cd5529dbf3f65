//! Normalises each row by its own mean and variance.

use crate::dot;

/// `(x - mean) / √(variance + epsilon) · scale + shift`. `affine` has the scales, then the shifts.
pub fn forward(epsilon: f64, affine: &[f64], x: &[f64]) -> Vec<f64> {
    let (scales, shifts) = affine.split_at(affine.len() / 2);
    let (width, mut y) = (scales.len(), Vec::new());
    for row in x.chunks(width) {
        let (normalised, _) = normalise(epsilon, row);
        y.extend((0..width).map(|c| normalised[c] * scales[c] + shifts[c]));
    }
    y
}

/// The gradients of `x` and of `affine`.
pub fn backward(epsilon: f64, affine: &[f64], x: &[f64], dy: &[f64]) -> [Vec<f64>; 2] {
    let width = affine.len() / 2;
    let (mut dx, mut daffine) = (Vec::new(), vec![0.0; 2 * width]);
    for (row, dy) in x.chunks(width).zip(dy.chunks(width)) {
        let (normalised, deviation) = normalise(epsilon, row);
        let scaled: Vec<_> = (0..width).map(|c| dy[c] * affine[c]).collect();
        let mean = scaled.iter().sum::<f64>() / width as f64;
        let along = dot(&scaled, &normalised) / width as f64;
        for c in 0..width {
            dx.push((scaled[c] - mean - along * normalised[c]) / deviation);
            daffine[c] += dy[c] * normalised[c];
            daffine[width + c] += dy[c];
        }
    }
    [dx, daffine]
}

/// One row with a mean of 0 and a variance of 1, and what it was divided by.
pub fn normalise(epsilon: f64, row: &[f64]) -> (Vec<f64>, f64) {
    let mean = row.iter().sum::<f64>() / row.len() as f64;
    let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / row.len() as f64;
    let deviation = (variance + epsilon).sqrt();
    (row.iter().map(|x| (x - mean) / deviation).collect(), deviation)
}
