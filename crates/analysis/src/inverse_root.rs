//! The inverse square root of a matrix, from matrix products alone.

use crate::matrix::{parallel_dot_products, transposed};

/// For a symmetric matrix with no eigenvalue below `least`, which is positive. `None` if they
/// spread too widely for `f32`.
///
/// This is the coupled Newton–Schulz iteration. Each step is stretched by the known bound on the
/// eigenvalues, which halves the number of steps.
pub fn inverse_root(matrix: &[f32], least: f32) -> Option<Vec<f32>> {
    let size = matrix.len().isqrt();
    let identity = |at: usize| f32::from(at.is_multiple_of(size + 1));
    let largest = 1.01 * matrix.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt() as f32;
    let mut root: Vec<_> = matrix.iter().map(|x| x / largest).collect();
    let mut inverse: Vec<_> = (0..matrix.len()).map(identity).collect();
    // The eigenvalues of `inverse · root` lie between the square of this and 1.
    let mut bound = f64::from(least / largest).sqrt();
    let mut step = root.clone();
    while bound < 1.0 - 1e-6 {
        let stretch = (3.0 / (1.0 + bound + bound * bound)).sqrt();
        let (linear, cubic) = (1.5 * stretch, 0.5 * stretch.powi(3));
        bound *= linear - cubic * bound * bound;
        for (at, x) in step.iter_mut().enumerate() {
            *x = linear as f32 * identity(at) - cubic as f32 * *x;
        }
        (root, inverse) = (product(&root, &step, size), product(&step, &inverse, size));
        step = product(&inverse, &root, size);
    }
    let has_converged = step.iter().enumerate().all(|(at, x)| (x - identity(at)).abs() < 1e-3);
    has_converged.then(|| inverse.iter().map(|x| x / largest.sqrt()).collect())
}

fn product(left: &[f32], right: &[f32], size: usize) -> Vec<f32> {
    parallel_dot_products(left, &transposed(right, size), size)
}
