//! The items that the page shows, each stored once.

use std::collections::HashMap;

use base64::prelude::*;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::imageops::thumbnail;
use image::{Rgb, RgbImage};

use crate::canvas::colour_of;
use crate::contents::Item;
use crate::{Inspector, Results};

const MAX_SIDE: u32 = 64;
const CHARACTERS: usize = 300;
const JPEG_QUALITY: u8 = 88;

#[derive(Default)]
pub(super) struct Gallery {
    items: Vec<usize>,
    places: HashMap<usize, usize>,
}

impl Gallery {
    /// The item's place in the gallery.
    pub fn add(&mut self, item: usize) -> usize {
        *self.places.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }

    pub fn add_all(&mut self, items: &[usize]) -> Vec<usize> {
        items.iter().map(|&item| self.add(item)).collect()
    }

    pub fn finish<I: Inspector>(
        self,
        results: &Results,
        inspector: &mut I,
    ) -> Result<Vec<Item>, I::Error> {
        let pictures = inspector.pictures(&self.items)?;
        let describe = |(at, &item): (usize, &usize)| {
            let placement = results.placements[item];
            Item {
                name: inspector.name(item),
                neuron: placement.subclass,
                predicted: placement.predicted,
                confidence: placement.confidence,
                ground: placement.ground,
                picture: pictures.as_ref().map(|it| jpeg(it.image(at), it.shape())),
                text: inspector.excerpt(item, CHARACTERS),
            }
        };
        Ok(self.items.iter().enumerate().map(describe).collect())
    }
}

/// A photo as a data address.
pub(super) fn jpeg(pixels: &[u8], shape: [usize; 3]) -> String {
    let mut bytes = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
    small(pixels, shape).write_with_encoder(encoder).expect("a small image fits in memory");
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A picture whose every pixel counts, as a data address.
pub(super) fn png(pixels: &[u8], shape: [usize; 3]) -> String {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new(&mut bytes);
    small(pixels, shape).write_with_encoder(encoder).expect("a small image fits in memory");
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes))
}

fn small(pixels: &[u8], [height, width, channels]: [usize; 3]) -> RgbImage {
    let image = RgbImage::from_fn(width as u32, height as u32, |x, y| {
        let pixel = &pixels[(y as usize * width + x as usize) * channels..][..channels];
        Rgb(colour_of(pixel))
    });
    match image.width().max(image.height()) > MAX_SIDE {
        true => thumbnail(&image, MAX_SIDE, MAX_SIDE),
        false => image,
    }
}
