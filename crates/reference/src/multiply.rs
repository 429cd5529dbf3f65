//! Scaling, and the product of two tensors element by element.

/// The first `len` values of `factor · a · b`, in which both operands repeat.
pub fn forward(factor: f64, a: &[f64], b: &[f64], len: usize) -> Vec<f64> {
    (0..len).map(|i| factor * a[i % a.len()] * b[i % b.len()]).collect()
}
