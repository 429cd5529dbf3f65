//! Images of one size, and their statistics.

use crate::{Error, Result};

/// Images of one size: bytes in NHWC order.
#[derive(Clone, PartialEq, Eq)]
pub struct Images {
    shape: [usize; 3],
    pixels: Vec<u8>,
}

/// One channel's mean and standard deviation, in pixel values from 0 to 255.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChannelStatistics {
    /// The mean.
    pub mean: f64,
    /// The standard deviation; 0 for a constant channel.
    pub deviation: f64,
}

impl Images {
    /// Any whole number of images, each of `shape`: height, width and channels.
    pub fn new(shape: [usize; 3], pixels: Vec<u8>) -> Result<Self> {
        let size = shape.into_iter().try_fold(1, usize::checked_mul);
        if !size.is_some_and(|size| size > 0 && pixels.len().is_multiple_of(size)) {
            let [height, width, channels] = shape;
            return Err(Error::Invalid(format!(
                "{} bytes are not a whole number of {height}×{width}×{channels} images",
                pixels.len()
            )));
        }
        Ok(Self { shape, pixels })
    }

    /// Height, width and channels of one image.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// The number of images.
    pub fn len(&self) -> usize {
        self.pixels.len() / self.image_size()
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.pixels.is_empty()
    }

    /// The bytes of all the images.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The bytes of one image.
    ///
    /// # Panics
    /// If `item` is not below [`len`](Self::len).
    pub fn image(&self, item: usize) -> &[u8] {
        &self.pixels[item * self.image_size()..][..self.image_size()]
    }

    /// Copies of some of the images.
    ///
    /// # Panics
    /// If an item is not below [`len`](Self::len).
    #[must_use]
    pub fn select(&self, items: &[usize]) -> Self {
        Self {
            shape: self.shape,
            pixels: items.iter().flat_map(|&it| self.image(it)).copied().collect(),
        }
    }

    /// The statistics of each channel over all the images; zeros if there are none.
    pub fn statistics(&self) -> Vec<ChannelStatistics> {
        let channels = self.shape[2];
        let count = (self.pixels.len() / channels).max(1) as u128;
        (0..channels)
            .map(|channel| {
                // Whole numbers make the variance exact, so it never cancels to below zero.
                let values = self.pixels.chunks_exact(channels).map(|p| u64::from(p[channel]));
                let (sum, squares) = values
                    .fold((0, 0), |(sum, squares), value| (sum + value, squares + value * value));
                let spread = count * u128::from(squares) - u128::from(sum).pow(2);
                ChannelStatistics {
                    mean: sum as f64 / count as f64,
                    deviation: (spread as f64).sqrt() / count as f64,
                }
            })
            .collect()
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        self.pixels.truncate(count.saturating_mul(self.image_size()));
        self.pixels.shrink_to_fit();
    }

    pub(crate) fn split_off(&mut self, first: usize) -> Self {
        Self { shape: self.shape, pixels: self.pixels.split_off(first * self.image_size()) }
    }

    fn image_size(&self) -> usize {
        self.shape.iter().product()
    }
}

impl std::fmt::Debug for Images {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [height, width, channels] = self.shape;
        write!(formatter, "Images({} of {height}×{width}×{channels})", self.len())
    }
}
