//! A table of pictures' paths.

use std::path::{Path, PathBuf};

use super::{Content, Items, Labelling};
use crate::decode::has_image_extension;
use crate::error::refuse;
use crate::table::Table;
use crate::{Column, Result, Role, text};

/// The paths start from the table's folder, or else from the current one.
pub(super) fn read(path: &Path, wants_labels: bool) -> Result<Items> {
    let table = Table::read(path, &|cell| has_image_extension(cell))?;
    let Some(key) = table.paths() else {
        refuse!(path, "no column holds paths of images; embeddings must be a .npy file");
    };
    let cells = |column| -> Column {
        let rows = table.cells(column).zip(table.cells(key));
        rows.filter(|(_, path)| !path.is_empty()).map(|(cell, _)| cell).collect()
    };
    let ids = cells(key);
    let locate = |start: &Path| -> Vec<_> {
        ids.iter().map(|id| existing(text::spellings(id).map(|it| start.join(it)))).collect()
    };
    let mut candidates = [path.parent(), Some(Path::new(""))].into_iter().flatten().map(locate);
    let files = match candidates.find(|files| files.iter().any(|file| file.is_file())) {
        Some(files) => files,
        None if ids.is_empty() => refuse!(path, "it lists no images"),
        None => refuse!(
            path,
            "none of its images, such as {:?}, is there, seen from its folder",
            ids.cell(0)
        ),
    };

    let mut items = Items::new(ids, Content::Pictures(files));
    let label = if wants_labels { table.labels(Role::Label, Some(key))? } else { None };
    if let Some(label) = label {
        items.labels = text::labels(cells(label).iter());
        items.labelling = Labelling::Listed(table.title(label));
    }
    let others = table.names.iter().enumerate().filter(|&(at, _)| at != key && Some(at) != label);
    items.columns = others.map(|(column, name)| (name.clone(), cells(column))).collect();
    Ok(items)
}

fn existing([written, others @ ..]: [PathBuf; 3]) -> PathBuf {
    if written.exists() {
        written
    } else {
        others.into_iter().find(|it| it.exists()).unwrap_or(written)
    }
}
