//! Image files, as a viewer shows them.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage};

use crate::error::refuse;
use crate::{Error, Result};

const MAX_PIXELS: u64 = 250_000_000;

/// Those after `gif` cannot be decoded, but are photos, which must not go missing in silence.
const EXTENSIONS: [&str; 18] = [
    "jpg", "jpeg", "jpe", "jfif", "png", "webp", "bmp", "tif", "tiff", "gif", "heic", "heif",
    "avif", "jxl", "dng", "cr2", "nef", "arw",
];

pub(crate) fn has_image_extension(path: impl AsRef<Path>) -> bool {
    path.as_ref()
        .extension()
        .is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

/// By its extension or, if it has none, its first bytes.
pub(crate) fn is_image(path: &Path) -> bool {
    let mut start = [0; 16];
    has_image_extension(path)
        || (path.extension().is_none()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && image::guess_format(&start).is_ok_and(|format| format.reading_enabled()))
}

/// The whole of the image in `bytes`, upright, on white, and squeezed to `shape`: its height, its
/// width, and one channel or three. `path` is for messages.
pub fn decode(path: &Path, bytes: &[u8], [height, width, channels]: [usize; 3]) -> Result<Vec<u8>> {
    let failed = |error| Error::file(path, error);
    let format = match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => format,
        _ => refuse!(path, "it is not a JPEG, PNG, WebP, BMP, TIFF or GIF image"),
    };
    if format == ImageFormat::Jpeg && is_cut_short(bytes) {
        refuse!(path, "the image is truncated");
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(16 * MAX_PIXELS);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(failed)?;
    let (across, down) = decoder.dimensions();
    if !(1..=MAX_PIXELS).contains(&(u64::from(across) * u64::from(down))) {
        refuse!(path, "it has {across}×{down} pixels, but the limit is {MAX_PIXELS}");
    }
    let orientation = decoder.orientation();
    let mut image = on_white(DynamicImage::from_decoder(decoder).map_err(failed)?);

    // Averaging is much faster than the bicubic filter, and as good until the last factor of three.
    let near = 3 * height.max(width) as u32;
    if across.min(down) > near {
        image = image.thumbnail_exact(near, near);
    }
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    let image = image.resize_exact(width as u32, height as u32, FilterType::CatmullRom);
    Ok(if channels == 1 { image.into_luma8().into_raw() } else { image.into_rgb8().into_raw() })
}

fn on_white(image: DynamicImage) -> DynamicImage {
    if !image.has_alpha() {
        return image.into_rgb8().into();
    }
    let image = image.into_rgba8();
    let blend = |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|value| (255 - ((255 - value) * alpha + 127) / 255) as u8))
    };
    RgbImage::from_fn(image.width(), image.height(), blend).into()
}

/// Whether a JPEG ends before its end marker. The decoder would fill in the rest with grey.
fn is_cut_short(bytes: &[u8]) -> bool {
    let mut at = 0;
    while let Some(offset) = bytes.get(at..).and_then(|rest| rest.iter().position(|&it| it == 0xff))
    {
        at += offset + 1;
        match bytes[at..] {
            [0xd9, ..] => return false,
            // Stuffing, fill, restarts and the start have no length.
            [0x00 | 0x01 | 0xd0..=0xd8 | 0xff, ..] => {}
            // Skipping a segment also skips any thumbnail, with its own end marker.
            [_, high, low, ..] => at += 1 + usize::from(u16::from_be_bytes([high, low])),
            _ => break,
        }
    }
    true
}
