//! The IDX format of MNIST and its kin: two zero bytes, the element type, the number of
//! dimensions, each size as a big-endian `u32`, then the elements.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use gsmax_data::{Error, Images, Labelled, Labels, Result, Split, refuse};

use crate::files::{self, Layout};
use crate::grouping::numbered;
use crate::{Dataset, Grouping, MAX_BYTES};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const UNSIGNED_BYTE: u8 = 0x08;

/// The images and the labels of the training split, then of the test split.
const FILES: [&str; 4] = [
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
];

pub fn layout() -> Layout {
    Layout {
        name: "an IDX data set",
        files: FILES.into_iter().flat_map(spellings).collect(),
        extras: &[],
    }
}

/// The names that a file has after passing through one tool or another.
fn spellings(name: &str) -> [String; 4] {
    let dotted = name.replace("-idx", ".idx");
    [name.to_owned(), format!("{name}.gz"), format!("{dotted}.gz"), dotted]
}

pub fn read(folder: &Path, grouping: Option<&Grouping>) -> Result<Dataset> {
    let [train_images, train_labels, test_images, test_labels] = FILES.map(|name| {
        let mut paths = spellings(name).into_iter().map(|name| folder.join(name));
        let Some(path) = paths.find(|path| path.is_file()) else {
            refuse!(&folder.join(name), "the file is missing, with or without .gz");
        };
        Array::new(&path, BufReader::new(files::open(&path)?))
    });
    assemble([train_images?, train_labels?], [test_images?, test_labels?], grouping)
}

/// Makes a data set from the images and the labels of each split.
pub fn assemble(
    train: [Array; 2],
    test: [Array; 2],
    grouping: Option<&Grouping>,
) -> Result<Dataset> {
    // The headers are compared first, so that files which do not belong together fail at once.
    let (shape, test_shape) = (image_shape(&train)?, image_shape(&test)?);
    if shape != test_shape {
        let ([height, width, _], [test_height, test_width, _]) = (shape, test_shape);
        refuse!(
            &test[0].path,
            "the images are {test_height}×{test_width}, but those of {} are {height}×{width}",
            train[0].path.display()
        );
    }
    let ([train_images, mut train_labels], [test_images, mut test_labels]) = (train, test);
    let (train_ids, test_ids) = (train_labels.elements()?, test_labels.elements()?);
    let last = train_ids.iter().chain(&test_ids).copied().fold(0, u8::max);

    let split = |mut images: Array, ids: &[u8], labels_path: &Path| {
        let images = Images::new(shape, images.elements()?)?;
        if let Some(grouping) = grouping {
            return grouping.apply(images, ids, labels_path);
        }
        let labels = Labels::new(ids.iter().copied().map(u32::from).collect(), numbered(last))?;
        Ok(Split { coarse: Labelled::new(images, labels)?, fine: None })
    };
    Ok(Dataset {
        train: split(train_images, &train_ids, &train_labels.path)?,
        test: split(test_images, &test_ids, &test_labels.path)?,
        subclass_counts: grouping.map(Grouping::subclass_counts),
    })
}

/// The shape of one image, if the two arrays are images and their labels.
fn image_shape([images, labels]: &[Array; 2]) -> Result<[usize; 3]> {
    let [count, height, width] = images.sizes[..] else {
        refuse!(&images.path, "images have 3 dimensions, but this file has {}", images.sizes.len());
    };
    let [label_count] = labels.sizes[..] else {
        refuse!(&labels.path, "labels have 1 dimension, but this file has {}", labels.sizes.len());
    };
    if label_count != count {
        let images = images.path.display();
        refuse!(&labels.path, "there are {label_count} labels, but {images} has {count} images");
    }
    Ok([height as usize, width as usize, 1])
}

/// An IDX file of bytes whose header has been read.
pub struct Array {
    path: PathBuf,
    sizes: Vec<u32>,
    bytes: u64,
    rest: Box<dyn Read>,
}

impl Array {
    pub fn new(path: &Path, mut file: impl BufRead + 'static) -> Result<Self> {
        let failed = |error| unreadable(path, error);
        // The content decides, since browsers unpack a download and leave it named `.gz`.
        let mut rest: Box<dyn Read> = match file.fill_buf().map_err(failed)? {
            [] => refuse!(path, "the file is empty"),
            start if start.starts_with(&GZIP_MAGIC) => Box::new(MultiGzDecoder::new(file)),
            _ => Box::new(file),
        };
        let mut word = || {
            let mut word = [0; 4];
            rest.read_exact(&mut word).map(|()| word).map_err(failed)
        };
        let [0, 0, element, dimensions @ 1..=4] = word()? else {
            refuse!(path, "this is not an IDX file: it does not start with an IDX header");
        };
        if element != UNSIGNED_BYTE {
            refuse!(path, "the elements have type {element:#04x}; only bytes (0x08) are read");
        }
        let sizes =
            (0..dimensions).map(|_| word().map(u32::from_be_bytes)).collect::<Result<Vec<_>>>()?;
        let bytes: u128 = sizes.iter().copied().map(u128::from).product();
        if bytes == 0 {
            refuse!(path, "there is no data: the header's sizes are {sizes:?}");
        }
        if bytes > MAX_BYTES.into() {
            refuse!(path, "the header promises {bytes} bytes, over the limit of {MAX_BYTES}");
        }
        Ok(Self { path: path.to_owned(), sizes, bytes: bytes as u64, rest })
    }

    fn elements(&mut self) -> Result<Vec<u8>> {
        let (path, promised) = (&self.path, self.bytes);
        // Memory grows with what is there, not with what is promised. Asking for one byte more
        // finds any excess, and makes gzip verify its checksum.
        let mut elements = Vec::new();
        let read = self.rest.by_ref().take(promised + 1).read_to_end(&mut elements);
        let found = read.map_err(|error| unreadable(path, error))? as u64;
        if found < promised {
            refuse!(path, "the file is truncated: it has {found} of {promised} bytes of data");
        }
        if found > promised {
            refuse!(path, "the file goes on after the {promised} bytes that its header promises");
        }
        elements.shrink_to_fit();
        Ok(elements)
    }
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => Error::file(path, "the file is truncated"),
        ErrorKind::InvalidInput | ErrorKind::InvalidData => {
            Error::file(path, format_args!("the file is damaged: {error}"))
        }
        _ => Error::file(path, error),
    }
}
