//! The TIFF files that `image` does not read: those of instruments, and those with a palette.

use std::io::{Cursor, Read, Seek};

use image::RgbImage;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, PhotometricInterpretation as Photometric, Tag};

use super::levels::{Deep, Pixels};

pub(super) type Failure = Box<dyn std::error::Error>;

const UNSIGNED: u16 = 1;
const FLOAT: u16 = 3;

/// What a file says of its first page.
pub(super) struct Page<R: Read + Seek> {
    decoder: Decoder<R>,
    photometric: Option<Photometric>,
    bits: usize,
    bands: usize,
    format: u16,
    /// Whether each band lies by itself.
    is_planar: bool,
}

impl<R: Read + Seek> Page<R> {
    pub fn open(file: R) -> Result<Self, Failure> {
        let mut decoder = Decoder::new(file)?;
        let mut first = |tag| -> Result<u16, Failure> {
            Ok(decoder.find_tag_unsigned_vec(tag)?.and_then(|it| it.first().copied()).unwrap_or(1))
        };
        Ok(Self {
            photometric: Photometric::from_u16(first(Tag::PhotometricInterpretation)?),
            bits: first(Tag::BitsPerSample)?.into(),
            bands: first(Tag::SamplesPerPixel)?.into(),
            format: first(Tag::SampleFormat)?,
            is_planar: first(Tag::PlanarConfiguration)? == 2,
            decoder,
        })
    }

    pub fn size(&mut self) -> Result<(u32, u32), Failure> {
        Ok(self.decoder.dimensions()?)
    }

    pub fn orientation(&mut self) -> Option<u8> {
        self.decoder.find_tag_unsigned(Tag::Orientation).ok()?
    }

    pub fn profile(&mut self) -> Option<Vec<u8>> {
        self.decoder.get_tag_u8_vec(Tag::IccProfile).ok()
    }

    pub fn is_deep(&self) -> bool {
        self.bits > 8 || self.format != UNSIGNED
    }

    pub fn has_floats(&self) -> bool {
        self.format == FLOAT
    }

    pub fn has_more_pages(&self) -> bool {
        self.decoder.more_images()
    }

    /// Whether it has bands that are neither a colour nor an alpha.
    pub fn has_more_bands(&self) -> bool {
        self.bands > if self.is_grey() { 3 } else { 4 }
    }

    pub fn has_palette(&self) -> bool {
        self.photometric == Some(Photometric::RGBPalette)
    }

    /// Whether `image` reads it as well as we do.
    pub fn is_ordinary(&self) -> bool {
        let is_usual = self.format == UNSIGNED && matches!(self.bits, 1 | 8 | 16);
        match self.photometric {
            Some(Photometric::RGB) => is_usual && self.bands <= 4 && !self.is_planar,
            _ if self.is_grey() => is_usual && self.bands == 1,
            _ => !self.has_palette(),
        }
    }

    fn is_grey(&self) -> bool {
        matches!(self.photometric, Some(Photometric::BlackIsZero | Photometric::WhiteIsZero))
    }

    /// The first band as grey, or the first three as colours.
    pub fn read(mut self, most_bytes: usize) -> Result<Pixels, Failure> {
        let (size, is_deep, has_floats) = (self.size()?, self.is_deep(), self.has_floats());
        let top = ((1u32 << self.bits.min(8)) - 1) as f32;
        let (channels, samples) = self.samples(most_bytes)?;
        if is_deep {
            return Ok(Pixels::Deep(Deep { size, channels, samples, has_floats }));
        }
        let pixel = |pixel: &[f32]| [0, 1, 2].map(|at| (pixel[at % channels] * 255.0 / top) as u8);
        bytes(size, samples.chunks(channels).flat_map(pixel).collect())
    }

    /// It goes a strip or a tile at a time, since the decoder misplaces the edge tiles of planes.
    fn samples(mut self, most_bytes: usize) -> Result<(usize, Vec<f32>), Failure> {
        let sizes = |(across, down): (u32, u32)| (across as usize, down as usize);
        let ((width, height), bits) = (sizes(self.size()?), self.bits);
        if !bits.is_power_of_two() {
            return Err(format!("its samples have {bits} bits, which gsmax cannot read").into());
        }
        let mut limits = Limits::default();
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (most_bytes, most_bytes);
        let mut decoder = self.decoder.with_limits(limits);
        let channels = if self.bands < 3 { 1 } else { 3 };
        let (planes, bands) = if self.is_planar { (channels, 1) } else { (1, channels) };
        let (chunk_width, chunk_height) = sizes(decoder.chunk_dimensions());
        let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
        let mut samples = vec![0.0; width * height * channels];
        for chunk in 0..planes * down * across {
            let (plane, top, edge) = (
                chunk / across / down,
                chunk / across % down * chunk_height,
                chunk % across * chunk_width,
            );
            let mut raw = decoder.read_chunk(chunk as u32)?;
            let (columns, rows) = sizes(decoder.chunk_data_dimensions(chunk as u32));
            let stride = raw.as_buffer(0).byte_len() * 8 / bits / rows;
            let step = if bits >= 8 {
                stride / columns
            } else if self.is_planar {
                1
            } else {
                self.bands
            };
            for row in 0..rows.min(height - top) {
                let own = &mut samples[((top + row) * width + edge) * channels..];
                for (column, pixel) in own.chunks_mut(channels).take(columns).enumerate() {
                    for band in 0..bands {
                        let value = sample(&raw, bits, row * stride + column * step + band);
                        pixel[plane + band] = value.ok_or("it is too short")?;
                    }
                }
            }
        }
        Ok((channels, samples))
    }
}

fn sample(raw: &DecodingResult, bits: usize, at: usize) -> Option<f32> {
    Some(match raw {
        DecodingResult::U8(all) => {
            (all.get(at * bits / 8)? << (at * bits % 8) >> (8 - bits)).into()
        }
        DecodingResult::U16(all) => (*all.get(at)?).into(),
        DecodingResult::U32(all) => *all.get(at)? as f32,
        DecodingResult::U64(all) => *all.get(at)? as f32,
        DecodingResult::I8(all) => (*all.get(at)?).into(),
        DecodingResult::I16(all) => (*all.get(at)?).into(),
        DecodingResult::I32(all) => *all.get(at)? as f32,
        DecodingResult::I64(all) => *all.get(at)? as f32,
        DecodingResult::F16(all) => all.get(at)?.to_f32(),
        DecodingResult::F32(all) => *all.get(at)?,
        DecodingResult::F64(all) => *all.get(at)? as f32,
    })
}

/// The decoder refuses a palette, so it is given a copy of the file that calls the indices grey.
pub(super) fn with_palette(file: &[u8], most_bytes: usize) -> Result<Pixels, Failure> {
    let mut page = Page::open(Cursor::new(file))?;
    let (size, map) = (page.size()?, page.decoder.get_tag_u16_vec(Tag::ColorMap)?);
    let short = match page.decoder.byte_order() {
        ByteOrder::LittleEndian => u16::to_le_bytes,
        ByteOrder::BigEndian => u16::to_be_bytes,
    };
    // The bytes of a directory's count, of an entry, and of an entry before its value.
    let (count, entry, value) = if file[2..4] == short(43) { (8, 20, 12) } else { (2, 12, 8) };
    let start = page.decoder.ifd_pointer().map_or(0, |it| it.0 as usize) + count;
    let (mut grey, tag) = (file.to_vec(), short(Tag::PhotometricInterpretation.to_u16()));
    if let Some(own) = grey[start..].chunks_exact_mut(entry).find(|it| it.starts_with(&tag)) {
        own[value..value + 2].copy_from_slice(&short(Photometric::BlackIsZero.to_u16()));
    }
    let (_, indices) = Page::open(Cursor::new(grey))?.samples(most_bytes)?;
    // The map has all the reds, then the greens, then the blues.
    let colour = |&index: &f32| {
        [0, 1, 2].map(|it| {
            map.get(it * map.len() / 3 + index as u16 as usize).map_or(0, |it| (it >> 8) as u8)
        })
    };
    bytes(size, indices.iter().flat_map(colour).collect())
}

fn bytes((width, height): (u32, u32), colours: Vec<u8>) -> Result<Pixels, Failure> {
    Ok(Pixels::Bytes(RgbImage::from_raw(width, height, colours).ok_or("it is too short")?.into()))
}
