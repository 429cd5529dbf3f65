//! Which reader takes a user's input.

use std::path::{Path, PathBuf};

use super::{Content, Items, folder, list, metadata};
use crate::decode::is_image;
use crate::files::name_of;
use crate::{Error, Result, Role, npy};

impl Items {
    /// Reads one item or more, with the labels that they bring: a folder of pictures, a table of
    /// their paths, one picture, or a `.npy` file of embeddings.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (mut items, metadata) = listed(path.as_ref(), true)?;
        metadata::apply(&mut items, path.as_ref(), &metadata)?;
        Ok(items)
    }

    /// As [`read`](Self::read), but [joins](Self::join) the labels in a file of their own.
    pub fn read_with_labels(path: impl AsRef<Path>, labels: impl AsRef<Path>) -> Result<Self> {
        let (mut items, _) = listed(path.as_ref(), false)?;
        items.join(labels, Role::Label)?;
        Ok(items)
    }
}

/// The items, and the metadata files among them.
fn listed(path: &Path, wants_labels: bool) -> Result<(Items, Vec<PathBuf>)> {
    let mut metadata = Vec::new();
    let items = if path.metadata().map_err(|error| Error::file(path, error))?.is_dir() {
        folder::read(path, &mut metadata)?
    } else if npy::is_npy(path)? {
        let (values, width) = npy::read_embeddings(path)?;
        Items::from_vectors(values, width)?
    } else if is_image(path) {
        let ids = path.file_name().iter().map(|name| name.to_string_lossy()).collect();
        Items::new(ids, Content::Pictures(vec![path.into()]))
    } else {
        list::read(path, wants_labels)?
    };
    Ok((Items { name: name_of(path), ..items }, metadata))
}
