//! Global contrast normalisation, then ZCA whitening.

use gsmax_core::{Error, Result, f16};
use rayon::prelude::*;

use crate::inverse_root::inverse_root;
use crate::matrix::{PANEL_ROWS, dot_products, transposed};
use crate::require;

/// The matrix has the square of this many values, and finding it takes their cube in time.
const MAX_VALUES: usize = 8192;

const BLOCK_IMAGES: usize = 1000;

/// Gives each image a mean of 0 and a set length, and then decorrelates its values while changing
/// them as little as possible.
#[derive(Debug, Clone, PartialEq)]
pub struct Whitening {
    length: f32,
    mean: Vec<f32>,
    matrix: Vec<f32>,
}

impl Whitening {
    /// Fits images of `size` bytes each, up to 8,192. A direction of variance `v` is divided by the
    /// root of `v + bias`, so `bias`, which must be positive, keeps noise from being blown up.
    pub fn fit(pixels: &[u8], size: usize, length: f32, bias: f32) -> Result<Self> {
        require!(size <= MAX_VALUES, "an image has {size} values, but the limit is {MAX_VALUES}");
        require!(bias > 0.0 && length.is_finite(), "the bias is {bias} and the length {length}");
        let count = count_images(pixels, size)?;
        let mut fitted = Self { length, mean: vec![0.0; size], matrix: Vec::new() };
        let mut sums = vec![0.0; size];
        for image in pixels.chunks(size) {
            sums.iter_mut().zip(fitted.centred(image)).for_each(|(sum, x)| *sum += f64::from(x));
        }
        fitted.mean = sums.iter().map(|sum| (sum / count as f64) as f32).collect();

        let mut covariance = fitted.covariance(pixels);
        covariance.iter_mut().step_by(size + 1).for_each(|variance| *variance += bias);
        fitted.matrix = inverse_root(&covariance, bias).ok_or_else(|| {
            Error::Invalid(format!("a bias of {bias} is lost in rounding at a length of {length}"))
        })?;
        Ok(fitted)
    }

    /// The whitening that had this `length`, [`mean`](Self::mean) and [`matrix`](Self::matrix).
    pub fn restore(length: f32, mean: Vec<f32>, matrix: Vec<f32>) -> Result<Self> {
        let (size, entries) = (mean.len(), matrix.len());
        require!(
            size > 0 && entries == size * size,
            "{size} means do not fit a matrix of {entries}"
        );
        Ok(Self { length, mean, matrix })
    }

    /// The mean of the images once their contrast is normalised.
    pub fn mean(&self) -> &[f32] {
        &self.mean
    }

    /// The square matrix by which a centred image is multiplied.
    pub fn matrix(&self) -> &[f32] {
        &self.matrix
    }

    /// The whitened values of all the images, which must be of the size that was fitted.
    pub fn apply(&self, pixels: &[u8]) -> Result<Vec<f16>> {
        let size = self.mean.len();
        let mut whitened = vec![f16::ZERO; count_images(pixels, size)? * size];
        let blocks = whitened.par_chunks_mut(BLOCK_IMAGES * size);
        blocks.zip(pixels.par_chunks(BLOCK_IMAGES * size)).for_each(|(whitened, pixels)| {
            let products = dot_products(&self.centred_block(pixels), &self.matrix, size);
            whitened.iter_mut().zip(products).for_each(|(to, value)| *to = f16::from_f32(value));
        });
        Ok(whitened)
    }

    /// An image of one flat colour has no contrast to normalise, and counts as 0.
    fn centred(&self, image: &[u8]) -> impl Iterator<Item = f32> {
        let (sum, squares) = (image.iter().map(|&pixel| u64::from(pixel)))
            .fold((0, 0), |(sum, squares), pixel| (sum + pixel, squares + pixel * pixel));
        let count = image.len() as u64;
        let spread = ((count * squares - sum * sum) as f32 / count as f32).sqrt();
        let scale = if spread > 0.0 { self.length / spread } else { 0.0 };
        let level = sum as f32 / count as f32;
        (image.iter().zip(&self.mean)).map(move |(&x, mean)| (f32::from(x) - level) * scale - mean)
    }

    fn centred_block(&self, pixels: &[u8]) -> Vec<f32> {
        let mut block = Vec::with_capacity(pixels.len());
        pixels.chunks(self.mean.len()).for_each(|image| block.extend(self.centred(image)));
        block
    }

    fn covariance(&self, pixels: &[u8]) -> Vec<f32> {
        let size = self.mean.len();
        let mut sums = vec![0.0; size * size];
        for pixels in pixels.chunks(BLOCK_IMAGES * size) {
            let (block, count) =
                (transposed(&self.centred_block(pixels), size), pixels.len() / size);
            // Each panel stops at the diagonal.
            sums.par_chunks_mut(PANEL_ROWS * size).enumerate().for_each(|(at, panel)| {
                let (first, end) = (at * PANEL_ROWS, at * PANEL_ROWS + panel.len() / size);
                let block = &block[..end * count];
                let products = dot_products(&block[first * count..], block, count);
                for (sums, products) in panel.chunks_mut(size).zip(products.chunks(end)) {
                    sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
                }
            });
        }
        let count = (pixels.len() / size) as f32;
        let below = |row: usize, column: usize| sums[row.max(column) * size + row.min(column)];
        (0..size * size).map(|at| below(at / size, at % size) / count).collect()
    }
}

fn count_images(pixels: &[u8], size: usize) -> Result<usize> {
    let bytes = pixels.len();
    require!(bytes > 0 && bytes.is_multiple_of(size), "{bytes} bytes are not images of {size}");
    Ok(bytes / size)
}
