//! Decoded pictures on disk, for sets that memory cannot hold.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::{Error, Images, Result};

/// Images of one size in a file that has no name, and so is gone once the process ends.
#[derive(Debug)]
pub struct Spool {
    shape: [usize; 3],
    len: usize,
    file: Mutex<File>,
    folder: PathBuf,
}

impl Spool {
    /// An empty one, on the disk that has `folder`.
    pub fn new(folder: &Path, shape: [usize; 3]) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(|error| failure(folder, error))?;
        Ok(Self { shape, len: 0, file: file.into(), folder: folder.into() })
    }

    /// Adds images of its shape.
    pub fn push(&mut self, images: &Images) -> Result<()> {
        if images.shape() != self.shape {
            return Err(Error::Invalid(format!(
                "{images:?} are not of the shape {:?}",
                self.shape
            )));
        }
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let written = file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(images.pixels()));
        self.len += images.len();
        written.map_err(|error| failure(&self.folder, error))
    }

    /// Height, width and channels of one image.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// The number of images.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Reads some of the images.
    pub fn select(&self, items: &[usize]) -> Result<Images> {
        let size = self.shape.iter().product::<usize>();
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut pixels = vec![0; items.len() * size];
        for (image, &item) in pixels.chunks_exact_mut(size).zip(items) {
            let place = SeekFrom::Start(item as u64 * size as u64);
            let read = file.seek(place).and_then(|_| file.read_exact(image));
            read.map_err(|error| failure(&self.folder, error))?;
        }
        Images::new(self.shape, pixels)
    }
}

fn failure(folder: &Path, error: std::io::Error) -> Error {
    Error::file(folder, format!("the decoded pictures cannot be kept here: {error}"))
}
