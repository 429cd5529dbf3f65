//! Self-attention within each sequence.

use crate::dot;

/// `Σ softmax(q · k / √d) v` for each token and head, in sequences of these `lengths`.
pub fn forward(lengths: &[usize], heads: usize, qkv: &[f64]) -> Vec<f64> {
    let width = qkv.len() / lengths.iter().sum::<usize>() / 3;
    let (depth, mut rows, mut y) = (width / heads, qkv.chunks(3 * width), Vec::new());
    for &length in lengths {
        let tokens: Vec<_> = rows.by_ref().take(length).collect();
        for token in &tokens {
            for head in (0..width).step_by(depth) {
                let (query, key, value) = (&token[head..][..depth], width + head, 2 * width + head);
                let score = |other: &&[f64]| dot(query, &other[key..]) / (depth as f64).sqrt();
                let scores: Vec<_> = tokens.iter().map(score).collect();
                let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                let weights: Vec<_> = scores.iter().map(|score| (score - top).exp()).collect();
                let total: f64 = weights.iter().sum();
                for channel in value..value + depth {
                    let terms = tokens.iter().zip(&weights).map(|(it, own)| own * it[channel]);
                    y.push(terms.sum::<f64>() / total);
                }
            }
        }
    }
    y
}
