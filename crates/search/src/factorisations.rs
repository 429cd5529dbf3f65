//! Small dense factorisations, on matrices that are stored row by row.

use nalgebra::{DMatrix, SymmetricEigen};

/// Orthonormal columns that span those given, which are no more than the rows.
pub fn orthonormal_columns(rows: &[f32], width: usize) -> Vec<f32> {
    stored(&matrix(rows, width).qr().q())
}

/// The eigenvalues of a symmetric matrix from the largest down, and a row for each eigenvector.
pub fn eigenpairs(symmetric: &[f32]) -> (Vec<f64>, Vec<f32>) {
    let SymmetricEigen { eigenvalues, eigenvectors } =
        matrix(symmetric, symmetric.len().isqrt()).symmetric_eigen();
    let mut order: Vec<_> = (0..eigenvalues.len()).collect();
    order.sort_by(|&a, &b| eigenvalues[b].total_cmp(&eigenvalues[a]));
    let vectors = stored(&eigenvectors.select_columns(&order).transpose());
    (order.iter().map(|&at| eigenvalues[at]).collect(), vectors)
}

/// A matrix that turns rows of standard normal numbers into rows with this covariance, by
/// [`dot_products`](gsmax_analysis::matrix::dot_products).
pub fn covariance_factor(covariance: &[f32]) -> Vec<f32> {
    let size = covariance.len().isqrt();
    let mut covariance = matrix(covariance, size);
    // Rounding can leave a singular covariance a little short of positive.
    let mut ridge = 1e-7 * covariance.trace() + 1e-30;
    loop {
        covariance += DMatrix::from_diagonal_element(size, size, ridge);
        match covariance.clone().cholesky() {
            Some(factor) => return stored(&factor.l()),
            None => ridge *= 10.0,
        }
    }
}

fn matrix(rows: &[f32], width: usize) -> DMatrix<f64> {
    DMatrix::from_row_iterator(rows.len() / width, width, rows.iter().map(|&x| f64::from(x)))
}

fn stored(matrix: &DMatrix<f64>) -> Vec<f32> {
    matrix.transpose().iter().map(|&x| x as f32).collect()
}
