//! Draws boxes, text and a data set's images.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, Text};
use gsmax_data::Images;
use image::{Rgb, RgbImage};

/// Whatever is drawn outside it is dropped.
pub struct Canvas(pub RgbImage);

impl Canvas {
    pub fn new(size: Size, colour: Rgb888) -> Self {
        Self(RgbImage::from_pixel(size.width, size.height, rgb(colour)))
    }

    pub fn fill(&mut self, corner: Point, size: Size, colour: Rgb888) {
        let Ok(()) = self.fill_solid(&Rectangle::new(corner, size), colour);
    }

    /// One line, cut short to fit `width`. A character that the font lacks shows as `?`.
    pub fn write(&mut self, corner: Point, width: u32, text: &str, font: &MonoFont, ink: Rgb888) {
        let room = (width / font.character_size.width) as usize;
        let mut line: String = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
        if line.chars().count() > room {
            line = line.chars().take(room.saturating_sub(2)).chain("..".chars()).collect();
        }
        let style = MonoTextStyle::new(font, ink);
        let Ok(_) = Text::with_baseline(&line, corner, style, Baseline::Top).draw(self);
    }

    /// Stretches an image over `size` with its pixels left sharp. With fewer than three channels,
    /// the first is shown as grey.
    pub fn paste(&mut self, corner: Point, size: Size, images: &Images, item: usize) {
        let ([height, width, channels], pixels) = (images.shape(), images.image(item));
        let colour = |point: Point| {
            let row = point.y as usize * height / size.height as usize;
            let column = point.x as usize * width / size.width as usize;
            let pixel = &pixels[(row * width + column) * channels..][..channels];
            let [red, green, blue] = colour_of(pixel);
            Rgb888::new(red, green, blue)
        };
        let colours = Rectangle::new(Point::zero(), size).points().map(colour);
        let Ok(()) = self.fill_contiguous(&Rectangle::new(corner, size), colours);
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        self.0.dimensions().into()
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(point, colour) in pixels {
            if let Some(pixel) = self.0.get_pixel_mut_checked(point.x as u32, point.y as u32) {
                *pixel = rgb(colour);
            }
        }
        Ok(())
    }
}

fn rgb(colour: Rgb888) -> Rgb<u8> {
    Rgb([colour.r(), colour.g(), colour.b()])
}

/// With fewer than three channels, the first shows as grey.
pub(crate) fn colour_of(pixel: &[u8]) -> [u8; 3] {
    pixel.first_chunk().copied().unwrap_or([pixel[0]; 3])
}
