//! Normalises each row by its own mean and variance.

/// `(x - mean) / √(variance + epsilon) · scale + shift`. `affine` has the scales, then the shifts.
pub fn forward(epsilon: f64, affine: &[f64], x: &[f64]) -> Vec<f64> {
    let (scales, shifts) = affine.split_at(affine.len() / 2);
    let (width, mut y) = (scales.len(), Vec::new());
    for row in x.chunks(width) {
        let mean = row.iter().sum::<f64>() / width as f64;
        let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / width as f64;
        let deviation = (variance + epsilon).sqrt();
        y.extend((0..width).map(|c| (row[c] - mean) / deviation * scales[c] + shifts[c]));
    }
    y
}
