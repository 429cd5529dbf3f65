//! The files of a data set.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use gsmax_data::{Error, Result, refuse};

/// The files by which a data set is known.
pub struct Layout {
    pub name: &'static str,
    /// A folder with any of these holds the data set, whole or not.
    pub files: Vec<String>,
    /// Other files that belong to it.
    pub extras: &'static [&'static str],
}

impl Layout {
    pub fn is_in(&self, folder: &Path) -> bool {
        self.files.iter().any(|file| folder.join(file).is_file())
    }

    pub fn has(&self, file: &Path) -> bool {
        let mut names = self.files.iter().map(String::as_str).chain(self.extras.iter().copied());
        names.any(|name| file.ends_with(name))
    }
}

/// Opens a plain file. Anything else is refused, since opening a pipe can wait for ever.
pub fn open(path: &Path) -> Result<File> {
    match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => refuse!(path, "this is not a plain file"),
        Err(error) if error.kind() == ErrorKind::NotFound => refuse!(path, "the file is missing"),
        _ => File::open(path).map_err(|error| Error::file(path, error)),
    }
}

pub fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
