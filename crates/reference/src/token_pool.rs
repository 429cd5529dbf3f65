//! One row for each sequence.

use gsmax_core::ops::token_pool::Pooling;

/// The first row or the mean row of each of the sequences of these `lengths`.
pub fn forward(lengths: &[usize], pooling: Pooling, x: &[f64]) -> Vec<f64> {
    let width = x.len() / lengths.iter().sum::<usize>();
    let (mut rows, mut y) = (x.chunks(width), Vec::new());
    for &length in lengths {
        let tokens: Vec<_> = rows.by_ref().take(length).collect();
        y.extend((0..width).map(|c| match pooling {
            Pooling::First => tokens[0][c],
            Pooling::Mean => tokens.iter().map(|token| token[c]).sum::<f64>() / length as f64,
        }));
    }
    y
}

/// The gradient of each token.
pub fn backward(lengths: &[usize], pooling: Pooling, dy: &[f64]) -> Vec<f64> {
    let mut dx = Vec::new();
    for (&length, dy) in lengths.iter().zip(dy.chunks(dy.len() / lengths.len())) {
        for token in 0..length {
            dx.extend(dy.iter().map(|&dy| match pooling {
                Pooling::First if token == 0 => dy,
                Pooling::First => 0.0,
                Pooling::Mean => dy / length as f64,
            }));
        }
    }
    dx
}
