//! Which files are pictures, and of which kind.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use image::ImageFormat;

pub(crate) const READABLE: &str = "JPEG, PNG, WebP, BMP, TIFF, GIF or PNM";

const EXTENSIONS: [&str; 14] = [
    "jpg", "jpeg", "jpe", "jfif", "png", "webp", "bmp", "tif", "tiff", "gif", "pbm", "pgm", "ppm",
    "pnm",
];

/// Pictures that cannot be decoded, and must not go missing in silence.
const OTHERS: [(&str, &[&str]); 10] = [
    ("HEIC", &["heic", "heif"]),
    ("AVIF", &["avif"]),
    ("JPEG XL", &["jxl"]),
    ("JPEG 2000 (JP2)", &["jp2", "j2k", "jpx"]),
    ("TGA", &["tga"]),
    ("OpenEXR", &["exr"]),
    ("QOI", &["qoi"]),
    ("DICOM", &["dcm"]),
    ("FITS", &["fits"]),
    ("a camera's raw format", &["dng", "cr2", "cr3", "nef", "arw", "orf", "raf", "rw2"]),
];

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|it| extensions.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

pub(crate) fn has_image_extension(path: impl AsRef<Path>) -> bool {
    has_extension(path.as_ref(), &EXTENSIONS) || other_format(path.as_ref()).is_some()
}

/// By its extension or, if it has none, its first bytes. A text may start as a PNM file does.
pub(crate) fn is_image(path: &Path) -> bool {
    let mut start = [0; 16];
    has_image_extension(path)
        || (path.extension().is_none()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && format_of(&start).is_some_and(|format| format != ImageFormat::Pnm))
}

/// The format that these first bytes announce, if it can be decoded.
pub(super) fn format_of(start: &[u8]) -> Option<ImageFormat> {
    let is_big_tiff = start.starts_with(b"II+\0") || start.starts_with(b"MM\0+");
    let format = if is_big_tiff { ImageFormat::Tiff } else { image::guess_format(start).ok()? };
    format.reading_enabled().then_some(format)
}

pub(super) fn other_format(path: &Path) -> Option<&'static str> {
    OTHERS.into_iter().find(|(_, extensions)| has_extension(path, extensions)).map(|it| it.0)
}

/// Whether a JPEG ends before its end marker. The decoder would fill in the rest with grey.
pub(super) fn is_cut_short(bytes: &[u8]) -> bool {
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
