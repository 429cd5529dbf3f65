//! Pictures as the first of a network's layers.

use gsmax_data::Images;

/// A picture counts as a layer of this many pixels each way.
const SIDE: usize = 8;

pub(crate) const fn width(channels: usize) -> usize {
    SIDE * SIDE * channels
}

/// For each picture, the sum of each channel in each of 8×8 tiles.
pub(crate) fn of(images: &Images) -> Vec<f32> {
    let [rows, columns, channels] = images.shape();
    let mut all = vec![0.0; images.len() * width(channels)];
    for (item, sums) in all.chunks_mut(width(channels)).enumerate() {
        for (at, pixel) in images.image(item).chunks(channels).enumerate() {
            let tile = at / columns * SIDE / rows * SIDE + at % columns * SIDE / columns;
            let sums = sums[tile * channels..].iter_mut();
            sums.zip(pixel).for_each(|(sum, &value)| *sum += f32::from(value));
        }
    }
    all
}
