//! Small dense factorisations, on matrices that are stored row by row.

use nalgebra::{DMatrix, SymmetricEigen};
use rayon::prelude::*;

use crate::rows::dot_products;

/// Products are cut up by this and never by the number of threads, so the bits do not depend on it.
pub(crate) const PANEL_ROWS: usize = 256;

/// Eight running sums, which the compiler can keep in vectors.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|at| sums[at] + a[at] * b[at]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

pub(crate) fn squared_length(row: &[f32]) -> f32 {
    dot(row, row)
}

/// [`dot_products`] on all threads.
pub(crate) fn parallel_dot_products(left: &[f32], right: &[f32], width: usize) -> Vec<f32> {
    let panels = left.par_chunks(PANEL_ROWS * width).map(|rows| dot_products(rows, right, width));
    panels.collect::<Vec<_>>().concat()
}

pub(crate) fn transposed(rows: &[f32], width: usize) -> Vec<f32> {
    let mut columns = vec![0.0; rows.len()];
    let height = rows.len() / width;
    // Sixteen columns at a time use the whole of each cache line that they read.
    columns.par_chunks_mut(16 * height).enumerate().for_each(|(band, columns)| {
        for (at, row) in rows.chunks_exact(width).enumerate() {
            let targets = columns.chunks_exact_mut(height);
            targets.zip(&row[16 * band..]).for_each(|(column, &value)| column[at] = value);
        }
    });
    columns
}

/// The mean of each product of two columns.
pub(crate) fn second_moments(rows: &[f32], width: usize) -> Vec<f32> {
    let (columns, count) = (transposed(rows, width), rows.len() / width);
    let sums = parallel_dot_products(&columns, &columns, count);
    sums.into_iter().map(|sum| sum / count as f32).collect()
}

/// Orthonormal columns that span those given, which are no more than the rows.
pub(crate) fn orthonormal_columns(rows: &[f32], width: usize) -> Vec<f32> {
    stored(&matrix(rows, width).qr().q())
}

/// The eigenvalues of a symmetric matrix from the largest down, and a row for each eigenvector.
pub(crate) fn eigenpairs(symmetric: &[f32]) -> (Vec<f64>, Vec<f32>) {
    let SymmetricEigen { eigenvalues, eigenvectors } =
        matrix(symmetric, symmetric.len().isqrt()).symmetric_eigen();
    let mut order: Vec<_> = (0..eigenvalues.len()).collect();
    order.sort_by(|&a, &b| eigenvalues[b].total_cmp(&eigenvalues[a]));
    let vectors = stored(&eigenvectors.select_columns(&order).transpose());
    (order.iter().map(|&at| eigenvalues[at]).collect(), vectors)
}

/// A matrix that turns rows of standard normal numbers into rows with this covariance, by
/// [`dot_products`].
pub(crate) fn covariance_factor(covariance: &[f32]) -> Vec<f32> {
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
