//! One PNG of many small images: a panel for each class, and a strip for each neuron.

use std::io::{self, ErrorKind, Write};

use embedded_graphics::mono_font::iso_8859_1::{FONT_9X18, FONT_9X18_BOLD, FONT_10X20};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use gsmax_data::Images;
use image::ImageError;
use image::codecs::png::PngEncoder;

use crate::canvas::Canvas;

/// Small images are enlarged by a whole factor to at least this, and large ones shrunk to twice it.
const TILE: usize = 56;
const TILE_GAP: u32 = 4;
const PADDING: u32 = 10;
const PANEL_GAP: u32 = 20;
const TITLE_HEIGHT: u32 = 30;
const CAPTION_WIDTH: u32 = 170;
const LINE_HEIGHT: u32 = 18;
/// A caption's lines; a strip is never lower than they are.
const LINES: u32 = 3;
/// Panels stand side by side once a column of them would be this many times higher than wide.
const MAX_ASPECT: u64 = 2;
const MAX_PIXELS: u64 = 1 << 28;

const PAGE: Rgb888 = Rgb888::WHITE;
const PANEL: Rgb888 = Rgb888::new(238, 240, 244);
const TITLE: Rgb888 = Rgb888::new(38, 62, 104);
const INK: Rgb888 = Rgb888::new(24, 28, 36);

/// A coarse class in the picture.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Panel {
    /// The class's name.
    pub title: String,
    /// One for each of its neurons.
    pub strips: Vec<Strip>,
}

/// A neuron in the picture.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Strip {
    /// Up to three lines of 18 characters, the first in bold. Any more is cut off.
    pub caption: String,
    /// Which images to show, from the left. About ten read well.
    pub items: Vec<usize>,
}

/// Writes the panels as a PNG of at most 2^28 pixels.
pub fn write_contact_sheet(
    out: &mut dyn Write,
    images: &Images,
    panels: &[Panel],
) -> io::Result<()> {
    let mut items = panels.iter().flat_map(|panel| &panel.strips).flat_map(|strip| &strip.items);
    if let Some(item) = items.find(|&&item| item >= images.len()) {
        return Err(invalid(format!("there is no item {item} among {} images", images.len())));
    }
    let layout = Layout::new(images, panels)?;
    let mut canvas = Canvas::new(layout.page, PAGE);
    for (panel, &corner) in panels.iter().zip(&layout.corners) {
        layout.draw(&mut canvas, corner, images, panel);
    }
    canvas.0.write_with_encoder(PngEncoder::new(out)).map_err(|error| match error {
        ImageError::IoError(error) => error,
        error => io::Error::other(error),
    })
}

struct Layout {
    tile: Size,
    strip_height: u32,
    panel_width: u32,
    /// The top left of each panel.
    corners: Vec<Point>,
    page: Size,
}

impl Layout {
    fn new(images: &Images, panels: &[Panel]) -> io::Result<Self> {
        let tile = tile_size(images);
        let strip_height = tile.height.max(LINES * LINE_HEIGHT) + TILE_GAP;
        let strips = panels.iter().flat_map(|panel| &panel.strips);
        let tiles = strips.map(|strip| strip.items.len()).max().unwrap_or(0) as u64;
        let panel_width =
            u64::from(2 * PADDING + CAPTION_WIDTH) + tiles * u64::from(tile.width + TILE_GAP);
        let (gap, heights) = (u64::from(PANEL_GAP), |panel| panel_height(panel, strip_height));

        let stacked: u64 = panels.iter().map(|panel| heights(panel) + gap).sum();
        let columns = (1..panels.len() as u64)
            .find(|columns| stacked / columns <= MAX_ASPECT * columns * panel_width)
            .unwrap_or(panels.len().max(1) as u64);
        let left = |column| gap + column * (panel_width + gap);
        let (mut corners, mut top) = (Vec::new(), gap);
        for row in panels.chunks(columns as usize) {
            corners.extend((0..row.len() as u64).map(|at| Point::new(left(at) as i32, top as i32)));
            top += row.iter().map(heights).fold(0, u64::max) + gap;
        }
        let (width, height) = (left(columns), top);
        if width.saturating_mul(height) > MAX_PIXELS {
            return Err(invalid(format!(
                "{width}×{height} pixels are over the limit of {MAX_PIXELS}"
            )));
        }
        let page = Size::new(width as u32, height as u32);
        Ok(Self { tile, strip_height, panel_width: panel_width as u32, corners, page })
    }

    fn draw(&self, canvas: &mut Canvas, corner: Point, images: &Images, panel: &Panel) {
        let (width, height) = (self.panel_width, panel_height(panel, self.strip_height) as u32);
        canvas.fill(corner, Size::new(width, height), PANEL);
        canvas.fill(corner, Size::new(width, TITLE_HEIGHT), TITLE);
        let title =
            corner + Size::new(PADDING, (TITLE_HEIGHT - FONT_10X20.character_size.height) / 2);
        canvas.write(title, width - 2 * PADDING, &panel.title, &FONT_10X20, PAGE);

        for (row, strip) in (0..).zip(&panel.strips) {
            let start =
                corner + Size::new(PADDING, TITLE_HEIGHT + PADDING + row * self.strip_height);
            for (line, text) in (0..LINES).zip(strip.caption.lines()) {
                let font = if line == 0 { &FONT_9X18_BOLD } else { &FONT_9X18 };
                canvas.write(
                    start + Size::new(0, line * LINE_HEIGHT),
                    CAPTION_WIDTH,
                    text,
                    font,
                    INK,
                );
            }
            for (column, &item) in (0..).zip(&strip.items) {
                let left = CAPTION_WIDTH + TILE_GAP + column * (self.tile.width + TILE_GAP);
                canvas.paste(start + Size::new(left, 0), self.tile, images, item);
            }
        }
    }
}

fn panel_height(panel: &Panel, strip_height: u32) -> u64 {
    u64::from(TITLE_HEIGHT + 2 * PADDING - TILE_GAP)
        + panel.strips.len() as u64 * u64::from(strip_height)
}

fn tile_size(images: &Images) -> Size {
    let [height, width, _] = images.shape();
    let longest = height.max(width);
    let shown = (TILE.div_ceil(longest) * longest).min(2 * TILE);
    let scaled = |side: usize| (side * shown).div_ceil(longest) as u32;
    Size::new(scaled(width), scaled(height))
}

fn invalid(cause: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, format!("cannot draw the picture: {cause}"))
}
