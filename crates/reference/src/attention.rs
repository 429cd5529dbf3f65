//! Self-attention within each sequence.

use crate::dot;

/// `Σ softmax(q · k / √d + bias) v` for each token and head, in sequences of these `lengths`. The `bias`
/// goes by how far a key lies before its query, and may be empty.
pub fn forward(lengths: &[usize], heads: usize, bias: &[f64], qkv: &[f64]) -> Vec<f64> {
    let mut y = vec![0.0; qkv.len() / 3];
    for_each_query(lengths, heads, bias, qkv, |query| {
        for (&value, weight) in query.values.iter().zip(&query.weights) {
            for c in 0..query.depth {
                y[query.result + c] += weight * qkv[value + c];
            }
        }
    });
    y
}

/// The gradient of `qkv`.
pub fn backward(
    lengths: &[usize],
    heads: usize,
    bias: &[f64],
    qkv: &[f64],
    dy: &[f64],
) -> Vec<f64> {
    let mut dqkv = vec![0.0; qkv.len()];
    for_each_query(lengths, heads, bias, qkv, |query| {
        let dy = &dy[query.result..][..query.depth];
        let dweights: Vec<_> = query.values.iter().map(|&value| dot(dy, &qkv[value..])).collect();
        let mean = dot(&query.weights, &dweights);
        for (at, weight) in query.weights.iter().enumerate() {
            let dscore = weight * (dweights[at] - mean) / (query.depth as f64).sqrt();
            for (c, dy) in dy.iter().enumerate() {
                dqkv[query.start + c] += dscore * qkv[query.keys[at] + c];
                dqkv[query.keys[at] + c] += dscore * qkv[query.start + c];
                dqkv[query.values[at] + c] += weight * dy;
            }
        }
    });
    dqkv
}

/// One head's query of one token.
pub struct Query {
    /// The channels of a head.
    pub depth: usize,
    /// Where it starts in `qkv`, and where its result starts.
    pub start: usize,
    pub result: usize,
    /// Where each key and each value of its sequence start in `qkv`.
    pub keys: Vec<usize>,
    pub values: Vec<usize>,
    /// The softmax over those keys.
    pub weights: Vec<f64>,
}

/// Visits every query.
pub fn for_each_query(
    lengths: &[usize],
    heads: usize,
    bias: &[f64],
    qkv: &[f64],
    mut visit: impl FnMut(Query),
) {
    let width = qkv.len() / lengths.iter().sum::<usize>() / 3;
    let (depth, mut first) = (width / heads, 0);
    for &length in lengths {
        for token in first..first + length {
            for head in (0..width).step_by(depth) {
                let at = |token: usize, part: usize| (3 * token + part) * width + head;
                let [keys, values]: [Vec<_>; 2] =
                    [1, 2].map(|part| (first..first + length).map(|it| at(it, part)).collect());
                let (start, result) = (at(token, 0), token * width + head);
                let score = |(&key, other): (&usize, usize)| {
                    let own = &bias[head / depth * (bias.len() / heads)..][..bias.len() / heads];
                    let at = (token + own.len() / 2).saturating_sub(other);
                    dot(&qkv[start..][..depth], &qkv[key..]) / (depth as f64).sqrt()
                        + own.get(at).or(own.last()).unwrap_or(&0.0)
                };
                let scores: Vec<_> = keys.iter().zip(first..).map(score).collect();
                visit(Query { depth, start, result, keys, values, weights: softmax(&scores) });
            }
        }
        first += length;
    }
}

fn softmax(scores: &[f64]) -> Vec<f64> {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = scores.iter().map(|score| (score - top).exp()).sum();
    scores.iter().map(|score| (score - top).exp() / total).collect()
}
