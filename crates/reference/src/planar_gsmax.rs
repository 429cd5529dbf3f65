//! GSMax with the channels before the pixels: the same, on transposed images.

use gsmax_core::Groups;

use crate::gsmax;

/// Each image has a plane of `plane` values for each channel.
pub fn forward(groups: &Groups, temperature: f64, plane: usize, x: &[f64]) -> Vec<f64> {
    let y = gsmax::forward(groups, temperature, &transposed(x, groups.width(), plane));
    transposed(&y, plane, groups.width())
}

/// The gradient of [`forward`].
pub fn backward(
    groups: &Groups,
    temperature: f64,
    plane: usize,
    y: &[f64],
    dy: &[f64],
) -> Vec<f64> {
    let [y, dy] = [y, dy].map(|values| transposed(values, groups.width(), plane));
    transposed(&gsmax::backward(groups, temperature, &y, &dy), plane, groups.width())
}

/// Transposes each of several matrices of `rows × columns`.
pub fn transposed(values: &[f64], rows: usize, columns: usize) -> Vec<f64> {
    let mut result = Vec::with_capacity(values.len());
    for matrix in values.chunks(rows * columns) {
        for column in 0..columns {
            result.extend((0..rows).map(|row| matrix[row * columns + column]));
        }
    }
    result
}
