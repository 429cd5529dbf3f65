//! The product of two matrices.

use gsmax_core::ops::matmul::{Shape, Transposed};

/// The element of the product at this index.
pub fn element(shape: Shape, transposed: Transposed, a: &[f64], b: &[f64], index: usize) -> f64 {
    let Shape { rows, terms, columns } = shape;
    let (row, column) = (index / columns, index % columns);
    let term = |k: usize| match transposed {
        Transposed::Neither => a[row * terms + k] * b[k * columns + column],
        Transposed::Left => a[k * rows + row] * b[k * columns + column],
        Transposed::Right => a[row * terms + k] * b[column * terms + k],
    };
    (0..terms).map(term).sum()
}
