//! What the readers ask of files and of their names.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use crate::error::refuse;
use crate::{Error, Result, text};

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

pub fn has_text_extension(path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|it| it.eq_ignore_ascii_case("txt"))
}

/// Whether this is hidden, or something that an archiver left behind.
pub fn is_litter(path: &Path) -> bool {
    lowercase_name(path).starts_with('.') || path.ends_with("__MACOSX")
}

/// The name of a file or folder, also where its path is `.`.
pub fn name_of(path: &Path) -> String {
    let path = match path.file_name() {
        Some(_) => path.into(),
        None => path.canonicalize().unwrap_or(path.into()),
    };
    text::composed(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}
