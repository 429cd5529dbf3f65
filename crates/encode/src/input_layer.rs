//! Pictures as the first of a network's layers.

use gsmax_data::Images;
use rayon::prelude::*;

/// A picture counts as a layer of this many pixels each way.
const SIDE: usize = 8;

pub(crate) const fn width(channels: usize) -> usize {
    SIDE * SIDE * channels
}

/// For each picture, the sum of each channel in each of 8×8 tiles.
pub(crate) fn of(images: &Images) -> Vec<f32> {
    let [rows, columns, channels] = images.shape();
    let place = |at| at / channels * SIDE / columns * channels + at % channels;
    let places: Vec<_> = (0..columns * channels).map(place).collect();
    let mut all = vec![0.0; images.len() * width(channels)];
    all.par_chunks_mut(width(channels)).enumerate().for_each(|(item, sums)| {
        for (row, bytes) in images.image(item).chunks(places.len()).enumerate() {
            let sums = &mut sums[row * SIDE / rows * SIDE * channels..];
            places.iter().zip(bytes).for_each(|(&place, &byte)| sums[place] += f32::from(byte));
        }
    });
    all
}
