//! Pictures as data addresses.

use base64::prelude::*;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::imageops::thumbnail;
use image::{Rgb, RgbImage};

use crate::canvas::colour_of;

/// The side of a picture that is only glanced at.
pub(super) const SMALL: usize = 64;
const JPEG_QUALITY: u8 = 85;

/// A photo, no larger than this `side`.
pub(super) fn jpeg(pixels: &[u8], shape: [usize; 3], side: usize) -> String {
    let mut bytes = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
    small(pixels, shape, side as u32)
        .write_with_encoder(encoder)
        .expect("a small image fits in memory");
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A picture whose every pixel counts.
pub(super) fn png(pixels: &[u8], shape: [usize; 3]) -> String {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new(&mut bytes);
    small(pixels, shape, SMALL as u32)
        .write_with_encoder(encoder)
        .expect("a small image fits in memory");
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes))
}

fn small(pixels: &[u8], [height, width, channels]: [usize; 3], side: u32) -> RgbImage {
    let image = RgbImage::from_fn(width as u32, height as u32, |x, y| {
        let pixel = &pixels[(y as usize * width + x as usize) * channels..][..channels];
        Rgb(colour_of(pixel))
    });
    match image.width().max(image.height()) > side {
        true => thumbnail(&image, side, side),
        false => image,
    }
}
