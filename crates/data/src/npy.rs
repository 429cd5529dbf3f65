//! NumPy's `.npy` files, of embeddings or of labels.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Take, Write};
use std::path::Path;

use half::f16;
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use crate::parquet::has_parquet_extension;
use crate::table::numbers::{MAX_VALUES, require_size};
use crate::{Error, MAX_ITEMS, Result, refuse};

/// Our headers are padded to 256 bytes and NumPy's to 128, which tells our files from a user's own.
const OWN_START: &[u8; 10] = b"\x93NUMPY\x01\x00\xf6\x00";

pub(crate) struct Array<'a> {
    path: &'a Path,
    file: NpyFile<BufReader<Take<Box<dyn Read + 'a>>>>,
    kind: (TypeChar, u64),
}

/// What a file is meant as, by its name or its first bytes.
#[derive(PartialEq)]
pub(crate) enum Kind {
    Array,
    Archive,
    Parquet,
    Other,
}

pub(crate) fn kind_of(path: &Path) -> Result<Kind> {
    let mut start = Vec::new();
    // A pipe would not give these bytes again.
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(6).read_to_end(&mut start));
        read.map_err(|error| Error::file(path, error))?;
    }
    let is_named =
        |extension| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
    Ok(match &start[..] {
        [b'P', b'K', 3, 4, ..] => Kind::Archive,
        b"\x93NUMPY" => Kind::Array,
        // Text may start with these letters too, but not with the byte after them.
        [b'P', b'A', b'R', b'1', 0x15, ..] => Kind::Parquet,
        _ if is_named("npy") => Kind::Array,
        _ if is_named("npz") => Kind::Archive,
        _ if has_parquet_extension(path) => Kind::Parquet,
        _ => Kind::Other,
    })
}

/// The values, and how many make a row.
fn embeddings(array: Array) -> Result<(Vec<f32>, usize)> {
    let path = array.path;
    // A pooling layer leaves (N, d, 1, 1), and a pooled token (N, 1, d).
    let mut shape = array.file.shape().to_vec();
    while shape.len() > 2
        && let Some(axis) = shape[1..].iter().position(|&extent| extent == 1)
    {
        shape.remove(1 + axis);
    }
    let (rows, width) = match shape[..] {
        [rows @ (1..), width @ (1..)] => (rows as usize, width as usize),
        _ => {
            let shape = array.file.shape();
            refuse!(path, "its shape is {shape:?}, but embeddings need a row for each item")
        }
    };
    require_size(path, rows, width)?;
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
fn labels(array: Array) -> Result<Vec<String>> {
    let (path, mut labels) = (array.path, Vec::new());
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
    pub fn open(path: &'a Path) -> Result<Self> {
        let failed = |error| Error::file(path, error);
        let file = File::open(path).map_err(failed)?;
        let bytes = file.metadata().map_err(failed)?.len();
        Self::new(path, Box::new(file), bytes)
    }

    /// `reader` has so many bytes. `path` is for messages.
    pub fn new(path: &'a Path, reader: Box<dyn Read + 'a>, bytes: u64) -> Result<Self> {
        let open = || -> io::Result<_> {
            let mut reader = BufReader::with_capacity(1 << 16, reader.take(bytes));
            let header = npyz::NpyHeader::from_reader(&mut reader)?;
            let bytes = reader.get_ref().limit() + reader.buffer().len() as u64;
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
        if values > MAX_VALUES as u64 || shape.first().is_some_and(|&rows| rows > MAX_ITEMS as u64)
        {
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

    pub fn shape(&self) -> &[u64] {
        self.file.shape()
    }

    pub fn embeddings(self) -> Result<(Vec<f32>, usize)> {
        embeddings(self)
    }

    pub fn labels(self) -> Result<Vec<String>> {
        labels(self)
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
