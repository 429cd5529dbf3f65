//! Image files, as a viewer shows them.

mod formats;
mod levels;
mod profile;
mod tiff;

use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::panic::catch_unwind;
use std::path::Path;

use image::codecs::png::PngDecoder;
use image::codecs::pnm::PnmDecoder;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage};

pub(crate) use self::formats::{READABLE, has_image_extension, is_image};
use self::formats::{format_of, is_cut_short, other_format};
pub use self::levels::Levels;
use self::levels::{Deep, Pixels};
use self::tiff::{Failure, Page};
use crate::{Error, Result};

const MAX_PIXELS: u64 = 250_000_000;
const MAX_BYTES: u64 = 16 * MAX_PIXELS;

/// The whole of the image in `bytes`, upright, on white, in sRGB, and squeezed to `shape`: its height, its
/// width, and one channel or three. `path` is for messages.
pub fn decode(
    path: &Path,
    bytes: &[u8],
    [height, width, channels]: [usize; 3],
    levels: Levels,
) -> Result<Vec<u8>> {
    let Decoded { pixels, orientation, profile } =
        read(path, bytes).map_err(|cause| Error::file(path, cause))?;
    let mut image = on_white(match pixels {
        Pixels::Bytes(image) => image,
        Pixels::Deep(deep) => deep.to_bytes(levels),
    });
    // Averaging is much faster than the bicubic filter, and as good until the last factor of three.
    let near = 3 * height.max(width) as u32;
    if image.width().min(image.height()) > near {
        image = image.thumbnail_exact(near, near);
    }
    image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    let mut image = image.resize_exact(width as u32, height as u32, FilterType::CatmullRom);
    if let (Some(colours), Some(profile), false) =
        (image.as_mut_rgb8(), profile, levels.ignores_profiles)
    {
        profile::to_srgb(colours, profile);
    }
    Ok(if channels == 1 { image.into_luma8().into_raw() } else { image.into_rgb8().into_raw() })
}

/// The image in `bytes` at its own size and not turned upright, which is how annotations see it.
pub fn decode_as_stored(path: &Path, bytes: &[u8]) -> Result<DynamicImage> {
    Ok(match read(path, bytes).map_err(|cause| Error::file(path, cause))?.pixels {
        Pixels::Bytes(image) => image,
        Pixels::Deep(deep) => deep.to_bytes(Levels::default()),
    })
}

pub(crate) trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

/// What is unusual about a picture, from its header alone.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub is_deep: bool,
    pub has_floats: bool,
    pub has_more_pages: bool,
    pub has_more_bands: bool,
}

impl Traits {
    /// `None` for a file that is ordinary by its format, or cannot be read.
    pub fn of(file: Box<dyn Seekable>) -> Option<Self> {
        let mut file = BufReader::new(file);
        let of_colour = |colour| Self { is_deep: is_deep(colour), ..Self::default() };
        match format_of(file.fill_buf().ok()?)? {
            ImageFormat::Tiff => Page::open(file).ok().map(|page| Self {
                is_deep: page.is_deep(),
                has_floats: page.has_floats(),
                has_more_pages: page.has_more_pages(),
                has_more_bands: page.has_more_bands(),
            }),
            // An `ImageReader` would have every decoder compiled once more, for files.
            ImageFormat::Png => Some(of_colour(PngDecoder::new(file).ok()?.color_type())),
            ImageFormat::Pnm => Some(of_colour(PnmDecoder::new(file).ok()?.color_type())),
            _ => None,
        }
    }
}

/// The range of the samples of a picture that has more than eight bits.
pub(crate) fn range(path: &Path, bytes: &[u8]) -> Option<[f32; 2]> {
    if let Pixels::Deep(deep) = read(path, bytes).ok()?.pixels { deep.range() } else { None }
}

struct Decoded {
    pixels: Pixels,
    orientation: Option<Orientation>,
    profile: Option<Vec<u8>>,
}

/// A decoder that panics on one strange file must not end a run over thousands.
fn read(path: &Path, bytes: &[u8]) -> Result<Decoded, Failure> {
    catch_unwind(|| read_unguarded(path, bytes)).unwrap_or(Err("the decoder failed on it".into()))
}

fn read_unguarded(path: &Path, bytes: &[u8]) -> Result<Decoded, Failure> {
    let format = format_of(bytes).ok_or_else(|| match other_format(path) {
        Some(name) => format!("it is in {name}, which gsmax cannot read; convert it to {READABLE}"),
        None => format!("it is not a {READABLE} image"),
    })?;
    if format == ImageFormat::Jpeg && is_cut_short(bytes) {
        return Err("the image is truncated".into());
    }
    let mut page =
        (format == ImageFormat::Tiff).then(|| Page::open(Cursor::new(bytes))).transpose()?;
    // `image` drops a TIFF's profile if that is large beside its pixels.
    let profile = page.as_mut().and_then(Page::profile);
    if let Some(mut page) = page.filter(|it| !it.is_ordinary()) {
        check_size(page.size()?)?;
        let (orientation, most) =
            (page.orientation().and_then(Orientation::from_exif), MAX_BYTES as usize);
        let pixels =
            if page.has_palette() { tiff::with_palette(bytes, most) } else { page.read(most) };
        return Ok(Decoded { pixels: pixels?, orientation, profile });
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (size, colour, orientation) =
        (decoder.dimensions(), decoder.color_type(), decoder.orientation().ok());
    check_size(size)?;
    let profile = profile.or_else(|| decoder.icc_profile().ok()?);
    let image = DynamicImage::from_decoder(decoder)?;
    if !is_deep(colour) {
        return Ok(Decoded { pixels: Pixels::Bytes(image), orientation, profile });
    }
    // Floats come only in a TIFF file that is not ordinary.
    let samples =
        bytemuck::cast_slice::<_, u16>(image.as_bytes()).iter().map(|&it| it.into()).collect();
    let channels = colour.channel_count().into();
    let pixels = Pixels::Deep(Deep { size, channels, samples, has_floats: false });
    Ok(Decoded { pixels, orientation, profile })
}

fn is_deep(colour: ColorType) -> bool {
    colour.bytes_per_pixel() == 2 * colour.channel_count()
}

fn check_size((across, down): (u32, u32)) -> Result<(), String> {
    match u64::from(across) * u64::from(down) {
        1..=MAX_PIXELS => Ok(()),
        _ => Err(format!("it has {across}×{down} pixels, but the limit is {MAX_PIXELS}")),
    }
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
