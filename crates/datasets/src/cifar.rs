//! The binary versions of CIFAR-10 and CIFAR-100. A file is a run of records: one label byte or
//! two (coarse, then fine), then a red, a green and a blue plane of 32×32 pixels.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use gsmax_data::{Error, Images, Labelled, Labels, Result, Split, refuse};

use crate::files::{self, Layout};
use crate::{Dataset, MAX_BYTES};

const SHAPE: [usize; 3] = [32, 32, 3];
const PLANE: usize = SHAPE[0] * SHAPE[1];
const IMAGE: usize = PLANE * SHAPE[2];
const MAX_NAMES_BYTES: u64 = 1 << 20;

/// What tells the two data sets apart.
pub struct Cifar {
    name: &'static str,
    /// At least one must be there.
    train_files: &'static [&'static str],
    test_file: &'static str,
    /// For each label of a record, the optional file that names its classes.
    name_files: &'static [&'static str],
    /// What those files hold in the official download.
    official_names: &'static [&'static str],
    /// Fine classes in each coarse one.
    subclasses: Option<usize>,
}

pub const CIFAR_10: Cifar = Cifar {
    name: "CIFAR-10",
    train_files: &[
        "data_batch_1.bin",
        "data_batch_2.bin",
        "data_batch_3.bin",
        "data_batch_4.bin",
        "data_batch_5.bin",
    ],
    test_file: "test_batch.bin",
    name_files: &["batches.meta.txt"],
    official_names: &[include_str!("../names/cifar10.txt")],
    subclasses: None,
};

pub const CIFAR_100: Cifar = Cifar {
    name: "CIFAR-100",
    train_files: &["train.bin"],
    test_file: "test.bin",
    name_files: &["coarse_label_names.txt", "fine_label_names.txt"],
    official_names: &[
        include_str!("../names/cifar100-coarse.txt"),
        include_str!("../names/cifar100-fine.txt"),
    ],
    subclasses: Some(5),
};

impl Cifar {
    pub fn layout(&self) -> Layout {
        let files = self.train_files.iter().chain([&self.test_file]);
        Layout {
            name: self.name,
            files: files.map(|&file| file.to_owned()).collect(),
            extras: self.name_files,
        }
    }

    pub fn read(&self, folder: &Path) -> Result<Dataset> {
        let names = (self.name_files.iter().zip(self.official_names))
            .map(|(file, official)| class_names(&folder.join(file), official))
            .collect::<Result<Vec<_>>>()?;
        let mut train_paths: Vec<_> = self.train_files.iter().map(|f| folder.join(f)).collect();
        train_paths.retain(|path| is_named(path));
        if train_paths.is_empty() {
            refuse!(&folder.join(self.train_files[0]), "the file is missing");
        }
        Ok(Dataset {
            test: self.split(&[folder.join(self.test_file)], &names)?,
            train: self.split(&train_paths, &names)?,
            subclass_counts: self.subclasses.map(|count| vec![count; names[0].len()]),
        })
    }

    fn split(&self, paths: &[PathBuf], names: &[Vec<String>]) -> Result<Split> {
        let mut pixels = Vec::new();
        let mut ids = vec![Vec::new(); names.len()];
        let mut record = vec![0; self.record_size()];
        for path in paths {
            let failed = |error| Error::file(path, error);
            let file = files::open(path)?;
            let records = self.count_records(path, file.metadata().map_err(failed)?.len())?;
            pixels.try_reserve_exact(records * IMAGE).map_err(|error| Error::file(path, error))?;
            let mut file = BufReader::with_capacity(1 << 18, file);
            for index in 0..records {
                file.read_exact(&mut record).map_err(failed)?;
                let (labels, planes) = record.split_at(names.len());
                for ((&label, names), ids) in labels.iter().zip(names).zip(&mut ids) {
                    if usize::from(label) >= names.len() {
                        refuse!(
                            path,
                            "record {index} has label {label} where {} has 0 to {}: \
                             the file is damaged or of another kind",
                            self.name,
                            names.len() - 1
                        );
                    }
                    ids.push(label.into());
                }
                push_interleaved(&mut pixels, planes);
            }
        }
        let mut labels = ids.into_iter().zip(names).map(|(ids, n)| Labels::new(ids, n.clone()));
        let coarse = labels.next().expect("a record has a label")?;
        Ok(Split {
            coarse: Labelled::new(Images::new(SHAPE, pixels)?, coarse)?,
            fine: labels.next().transpose()?,
        })
    }

    fn record_size(&self) -> usize {
        self.name_files.len() + IMAGE
    }

    fn count_records(&self, path: &Path, bytes: u64) -> Result<usize> {
        let (name, record) = (self.name, self.record_size() as u64);
        if bytes == 0 {
            refuse!(path, "the file is empty");
        }
        if bytes > MAX_BYTES {
            refuse!(path, "the file has {bytes} bytes, over the limit of {MAX_BYTES}");
        }
        if bytes.is_multiple_of(record) {
            return Ok((bytes / record) as usize);
        }
        let fits = |other: &Cifar| bytes.is_multiple_of(other.record_size() as u64);
        let cause = match [CIFAR_10, CIFAR_100].into_iter().find(fits) {
            Some(other) => format!("its size is that of a {} file", other.name),
            None => "the file is truncated or of another kind".to_owned(),
        };
        refuse!(path, "{bytes} bytes are not a whole number of {name} records of {record}: {cause}")
    }
}

fn push_interleaved(pixels: &mut Vec<u8>, planes: &[u8]) {
    let start = pixels.len();
    pixels.resize(start + IMAGE, 0);
    for (at, pixel) in pixels[start..].as_chunks_mut().0.iter_mut().enumerate() {
        *pixel = [planes[at], planes[PLANE + at], planes[2 * PLANE + at]];
    }
}

/// Unlike [`Path::exists`], true of a broken link, which should be reported and not skipped.
fn is_named(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The names in `path`, one a line, or the official ones if there is no such file.
fn class_names(path: &Path, official: &str) -> Result<Vec<String>> {
    let official = lines(official);
    if !is_named(path) {
        return Ok(official);
    }
    let mut bytes = Vec::new();
    let read = files::open(path)?.take(MAX_NAMES_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Error::file(path, error))? as u64 > MAX_NAMES_BYTES {
        refuse!(path, "a list of class names has at most {MAX_NAMES_BYTES} bytes");
    }
    let Ok(text) = str::from_utf8(&bytes) else {
        refuse!(path, "the class names are not UTF-8 text");
    };
    let names = lines(text);
    if names.len() != official.len() {
        refuse!(
            path,
            "there are {} names for {} classes; without this file the official names are used",
            names.len(),
            official.len()
        );
    }
    Ok(names)
}

fn lines(text: &str) -> Vec<String> {
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
