//! A user's own items: a folder of images, a table of their paths, or a `.npy` of embeddings.

mod folder;
mod guard;
mod label_file;
mod npy;
mod picture;
mod rows;
mod table;
mod text;
mod text_file;

use std::path::{Path, PathBuf};

pub use self::guard::guarded;
pub use self::label_file::{Wanted, read_labels};
pub use self::npy::write_embeddings;
pub use self::picture::decode;
pub use self::text::named_classes;
pub use self::text_file::read_text;
use crate::error::refuse;
use crate::{Error, Result};

const MAX_ITEMS: usize = 20_000_000;

/// Items with their names and labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    /// Each item's path relative to the input, or its row number.
    pub names: Vec<String>,
    /// Each item's label, if it has one.
    pub labels: Vec<Option<String>>,
    /// What the items are.
    pub source: Source,
}

/// What an input's items are.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// Files that may turn out not to be images.
    Images(Vec<PathBuf>),
    /// A row of finite numbers for each item.
    Embeddings(Vec<f32>),
}

impl Source {
    /// The files, of which embeddings have none, and the embeddings.
    pub fn into_parts(self) -> (Vec<PathBuf>, Option<Vec<f32>>) {
        match self {
            Self::Images(files) => (files, None),
            Self::Embeddings(values) => (Vec::new(), Some(values)),
        }
    }
}

impl Input {
    /// Reads one item or more. Images are only listed.
    pub fn read(path: &Path) -> Result<Self> {
        if path.metadata().map_err(|error| Error::file(path, error))?.is_dir() {
            folder::read(path)
        } else if npy::is_npy(path)? {
            npy::read_embeddings(path)
        } else if picture::is_image(path) {
            let names = vec![path.file_name().unwrap_or_default().to_string_lossy().into()];
            Ok(Self { names, labels: vec![None], source: Source::Images(vec![path.into()]) })
        } else {
            read_paths(path)
        }
    }
}

/// A table of images. Their paths start from its folder, or else from the current one.
fn read_paths(path: &Path) -> Result<Input> {
    let table = table::Table::read(path, |cell| picture::has_image_extension(Path::new(cell)))?;
    let Some(key) = table.key else {
        refuse!(path, "no column holds paths of images; embeddings must be a .npy file");
    };
    let label = table.label_column(Wanted::Coarse)?;
    let rows = table.rows.iter().filter(|row| !row.cell(key).is_empty());
    let names: Vec<_> = rows.clone().map(|row| row.cell(key).to_owned()).collect();
    let labels = text::labels(rows.map(|row| label.map_or("", |label| row.cell(label))));

    let locate = |start: &Path| -> Vec<_> {
        names
            .iter()
            .map(|name| text::spellings(name).map(|name| start.join(name)))
            .map(existing)
            .collect()
    };
    let mut candidates = [path.parent(), Some(Path::new(""))].into_iter().flatten().map(locate);
    match candidates.find(|files| files.iter().any(|file| file.is_file())) {
        Some(files) => Ok(Input { names, labels, source: Source::Images(files) }),
        None if names.is_empty() => refuse!(path, "it lists no images"),
        None => refuse!(
            path,
            "none of its images, such as {:?}, is there, seen from its folder",
            names[0]
        ),
    }
}

/// The name of a file or folder, also where its path is `.`.
pub fn name_of(path: &Path) -> String {
    let path = if path.file_name().is_some() {
        path.into()
    } else {
        path.canonicalize().unwrap_or(path.into())
    };
    text::composed(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

fn existing([written, others @ ..]: [PathBuf; 3]) -> PathBuf {
    if written.exists() {
        written
    } else {
        others.into_iter().find(|it| it.exists()).unwrap_or(written)
    }
}
