//! Products and means of matrices that are stored row by row.

use rayon::prelude::*;

/// Products are cut up by this and never by the number of threads, so the bits do not depend on it.
pub const PANEL_ROWS: usize = 256;

/// The dot product, from eight running sums, which the compiler can keep in vectors.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|at| sums[at] + a[at] * b[at]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The sum of the squares.
pub fn squared_length(row: &[f32]) -> f32 {
    dot(row, row)
}

/// The dot product of every row of `left` with every row of `right`, a row of `left` at a time.
pub fn dot_products(left: &[f32], right: &[f32], width: usize) -> Vec<f32> {
    let (rows, columns) = (left.len() / width, right.len() / width);
    let mut products = vec![0.0; rows.checked_mul(columns).expect("the products fit in memory")];
    let (stride, product_stride) = (width as isize, columns as isize);
    // SAFETY: the sizes come from the slices' lengths, and the strides walk `left` and `products`
    // by rows and `right` by columns, so every element lies inside its slice.
    #[rustfmt::skip]
    unsafe {
        matrixmultiply::sgemm(
            rows, width, columns,
            1.0, left.as_ptr(), stride, 1, right.as_ptr(), 1, stride,
            0.0, products.as_mut_ptr(), product_stride, 1,
        );
    };
    products
}

/// [`dot_products`] on all threads.
pub fn parallel_dot_products(left: &[f32], right: &[f32], width: usize) -> Vec<f32> {
    let panels = left.par_chunks(PANEL_ROWS * width).map(|rows| dot_products(rows, right, width));
    panels.collect::<Vec<_>>().concat()
}

/// The columns, one after another.
pub fn transposed(rows: &[f32], width: usize) -> Vec<f32> {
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
pub fn second_moments(rows: &[f32], width: usize) -> Vec<f32> {
    let (columns, count) = (transposed(rows, width), rows.len() / width);
    let sums = parallel_dot_products(&columns, &columns, count);
    sums.into_iter().map(|sum| sum / count as f32).collect()
}

/// The mean of the rows in each of `count` parts, and its size. An empty part has zeros.
pub fn part_means(
    values: &[f32],
    width: usize,
    parts: &[usize],
    count: usize,
) -> (Vec<f32>, Vec<usize>) {
    let (mut sums, mut sizes) = (vec![0.0; count * width], vec![0; count]);
    for (row, &part) in values.chunks_exact(width).zip(parts) {
        sizes[part] += 1;
        sums[part * width..].iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let mean = |(at, sum): (usize, f64)| (sum / sizes[at / width].max(1) as f64) as f32;
    (sums.into_iter().enumerate().map(mean).collect(), sizes)
}

/// A row of zeros stays as it is.
pub fn scale_to_unit_length(row: &mut [f32]) {
    let length = squared_length(row).sqrt().max(f32::MIN_POSITIVE);
    row.iter_mut().for_each(|value| *value /= length);
}

/// Adds `factor` times a `row` to a `sum`.
pub fn add_scaled(sum: &mut [f32], row: &[f32], factor: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, it)| *sum += factor * it);
}
