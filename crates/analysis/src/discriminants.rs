//! A linear layer that tells given parts apart.

use gsmax_core::{Error, Result};

use crate::Rows;
use crate::inverse_root::inverse_root;
use crate::matrix::{dot_products, second_moments, squared_length};

/// What is added to the covariance's eigenvalues, as a fraction of their mean.
const RIDGE: f32 = 0.1;
/// The covariance is taken from about so many rows.
const SAMPLE: usize = 16_384;

/// For each of `count` parts, the direction of length 1 along which its items stand out most from
/// all the others. A part that has no items, or nothing of its own, has none.
pub fn discriminants(features: Rows, parts: &[u32], count: usize) -> Result<Vec<Option<Vec<f32>>>> {
    let (width, items) = (features.width(), features.len() as f64);
    let (mut sums, mut sizes) = (vec![vec![0f64; width]; count], vec![0f64; count]);
    for (row, &part) in features.iter().zip(parts) {
        sums[part as usize].iter_mut().zip(row).for_each(|(sum, &x)| *sum += f64::from(x));
        sizes[part as usize] += 1.0;
    }
    let mean: Vec<_> =
        (0..width).map(|at| sums.iter().map(|it| it[at]).sum::<f64>() / items).collect();

    let sample = features.iter().step_by(features.len().div_ceil(SAMPLE));
    let centred: Vec<_> =
        sample.flat_map(|row| row.iter().zip(&mean).map(|(&x, &m)| x - m as f32)).collect();
    let mut covariance = second_moments(&centred, width);
    let ridge = RIDGE * covariance.iter().step_by(width + 1).sum::<f32>() / width as f32;
    if ridge == 0.0 {
        return Ok(vec![None; count]);
    }
    covariance.iter_mut().step_by(width + 1).for_each(|variance| *variance += ridge);
    let root = inverse_root(&covariance, ridge)
        .ok_or_else(|| Error::Invalid("the features' covariance cannot be inverted".into()))?;

    let direction = |(sums, size): (&Vec<f64>, &f64)| {
        let offset: Vec<_> =
            sums.iter().zip(&mean).map(|(sum, mean)| (sum / size - mean) as f32).collect();
        let direction = dot_products(&dot_products(&offset, &root, width), &root, width);
        let length = squared_length(&direction).sqrt();
        length.is_normal().then(|| direction.iter().map(|value| value / length).collect())
    };
    Ok(sums.iter().zip(&sizes).map(direction).collect())
}
