//! NumPy's `.npy` files, of embeddings or of labels.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use half::f16;
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use crate::error::refuse;
use crate::{Error, MAX_ITEMS, Result};

/// Our headers are padded to 256 bytes and NumPy's to 128, which tells our files from a user's own.
const OWN_START: &[u8; 10] = b"\x93NUMPY\x01\x00\xf6\x00";
/// As `f32`s they take 16 GiB.
const MAX_VALUES: u64 = 1 << 32;
const MAX_WIDTH: u64 = 16_384;

struct Array<'a> {
    path: &'a Path,
    file: NpyFile<BufReader<File>>,
    kind: (TypeChar, u64),
}

/// Whether a file is meant as an array, by its name or its first bytes.
pub(crate) fn is_npy(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    // A pipe would not give these bytes again.
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(6).read_to_end(&mut start));
        read.map_err(|error| Error::file(path, error))?;
    }
    if start.starts_with(b"PK\x03\x04") {
        refuse!(
            path,
            "this is a zip archive, as .npz, .pt and .xlsx are; give a folder, .npy or CSV"
        );
    }
    Ok(start == b"\x93NUMPY" || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("npy")))
}

/// The values, and how many make a row.
pub(crate) fn read_embeddings(path: &Path) -> Result<(Vec<f32>, usize)> {
    let array = Array::open(path)?;
    // A pooling layer leaves (N, d, 1, 1), and a pooled token (N, 1, d).
    let mut shape = array.file.shape().to_vec();
    while shape.len() > 2
        && let Some(axis) = shape[1..].iter().position(|&extent| extent == 1)
    {
        shape.remove(1 + axis);
    }
    let (rows, width) = match shape[..] {
        [rows @ (1..), width @ 1..=MAX_WIDTH] => (rows as usize, width as usize),
        [(1..), width @ (1..)] => {
            refuse!(path, "a row has {width} values, but the limit is {MAX_WIDTH}")
        }
        _ => {
            let shape = array.file.shape();
            refuse!(path, "its shape is {shape:?}, but embeddings need a row for each item")
        }
    };
    let mut values = Vec::new();
    values.try_reserve_exact(rows * width).map_err(|error| Error::file(path, error))?;
    if array.file.order() == Order::C {
        array.numbers(|value| values.push(value as f32))?;
    } else {
        values.resize(rows * width, 0.0);
        let mut at = 0;
        array.numbers(|value| {
            values[at % rows * width + at / rows] = value as f32;
            at += 1;
        })?;
    }
    let flaws = values.chunks(width).map(|row| row.iter().find(|value| !value.is_finite()));
    let mut flaws = flaws.enumerate().filter_map(|(row, flaw)| Some((row, flaw?)));
    if let Some((row, value)) = flaws.next() {
        let count = 1 + flaws.count();
        refuse!(
            path,
            "row {row} holds {value} as a 32-bit number; {count} of {rows} rows are not finite"
        );
    }
    Ok((values, width))
}

/// Writes rows of `width` values as a `.npy` file.
pub fn write_embeddings(out: &mut dyn Write, values: &[f32], width: usize) -> io::Result<()> {
    let rows = values.len() / width;
    let header =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {width}), }}");
    let mut out = BufWriter::new(out);
    out.write_all(OWN_START)?;
    writeln!(out, "{header:<0$}", OWN_START[8] as usize - 1)?;
    values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
    out.flush()
}

/// Whether [`write_embeddings`] made this file.
pub fn is_written_by_gsmax(path: &Path) -> bool {
    let mut start = [0; OWN_START.len()];
    path.is_file()
        && File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok()
        && start == *OWN_START
}

/// Each label as text.
pub(crate) fn read_labels(path: &Path) -> Result<Vec<String>> {
    let (array, mut labels) = (Array::open(path)?, Vec::new());
    if let shape @ ([] | [_, 0 | (2..)] | [_, _, _, ..]) = array.file.shape() {
        refuse!(path, "its shape is {shape:?}, but labels are a vector or a single column");
    }
    match array.kind {
        (TypeChar::UnicodeStr | TypeChar::ByteStr, _) => array.each(|text| labels.push(text)),
        (TypeChar::Bool, _) => {
            array.each(|it| labels.push(if it { "True" } else { "False" }.into()))
        }
        // Large identifiers would collide as floats.
        (TypeChar::Int, 8) => array.each(|number: i64| labels.push(number.to_string())),
        (TypeChar::Uint, 8) => array.each(|number: u64| labels.push(number.to_string())),
        (TypeChar::Float, 4) => array.each(|number: f32| labels.push(number.to_string())),
        _ => array.numbers(|number| labels.push(number.to_string())),
    }?;
    Ok(labels)
}

impl<'a> Array<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let open = || -> io::Result<_> {
            let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
            let header = npyz::NpyHeader::from_reader(&mut reader)?;
            let bytes =
                reader.get_ref().metadata()?.len().saturating_sub(reader.stream_position()?);
            Ok((NpyFile::with_header(header, reader), bytes))
        };
        let (file, bytes) =
            open().map_err(|it| Error::file(path, format!("not a .npy file: {it}")))?;
        let element = match file.dtype() {
            DType::Plain(element) if element.type_char() != TypeChar::Object => element,
            DType::Plain(_) => refuse!(
                path,
                "it holds pickled objects, which are not safe to read; save it after .astype(str) or .astype(float)"
            ),
            other => refuse!(path, "it holds records of {}, not plain values", other.descr()),
        };
        let shape = file.shape();
        let values = shape.iter().fold(1u64, |values, &extent| values.saturating_mul(extent));
        if values > MAX_VALUES || shape.first().is_some_and(|&rows| rows > MAX_ITEMS as u64) {
            refuse!(
                path,
                "its shape is {shape:?}, but the limits are {MAX_ITEMS} rows and {MAX_VALUES} values"
            );
        }
        let promised = values.saturating_mul(element.num_bytes().map_or(u64::MAX, |it| it as u64));
        if promised > bytes {
            refuse!(
                path,
                "it is truncated: its shape {shape:?} takes {promised} bytes, but it has {bytes}"
            );
        }
        if promised < bytes {
            refuse!(
                path,
                "{} bytes follow its array, as when several are saved to one file",
                bytes - promised
            );
        }
        Ok(Self { path, kind: (element.type_char(), element.size_field()), file })
    }

    fn each<T: Deserialize>(self, mut take: impl FnMut(T)) -> Result<()> {
        let mut values = self.file.data().map_err(|error| Error::file(self.path, error))?;
        values.try_for_each(|value| value.map(&mut take)).map_err(|it| Error::file(self.path, it))
    }

    fn numbers(self, mut take: impl FnMut(f64)) -> Result<()> {
        use TypeChar::{Bool, Float, Int, Uint};
        match self.kind {
            (Float, 2) => self.each(|it: f16| take(it.into())),
            (Float, 4) => self.each(|it: f32| take(it.into())),
            (Float, 8) => self.each(take),
            (Int, 1) => self.each(|it: i8| take(it.into())),
            (Int, 2) => self.each(|it: i16| take(it.into())),
            (Int, 4) => self.each(|it: i32| take(it.into())),
            (Int, 8) => self.each(|it: i64| take(it as f64)),
            (Uint, 1) => self.each(|it: u8| take(it.into())),
            (Uint, 2) => self.each(|it: u16| take(it.into())),
            (Uint, 4) => self.each(|it: u32| take(it.into())),
            (Uint, 8) => self.each(|it: u64| take(it as f64)),
            (Bool, _) => self.each(|it: bool| take(it.into())),
            _ => refuse!(self.path, "it holds {}, not real numbers", self.file.dtype().descr()),
        }
    }
}
