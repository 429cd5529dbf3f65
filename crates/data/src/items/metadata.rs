//! The `metadata` file with which Hugging Face's `imagefolder` labels pictures.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::index::{Index, normal};
use super::join::by_key;
use super::{Items, Labelling};
use crate::decode::has_image_extension;
use crate::table::Table;
use crate::table::header::Clues;
use crate::{Column, Error, Numbering, Result, Role, text};

pub(super) fn is_metadata(path: &Path) -> bool {
    ["metadata.csv", "metadata.jsonl", "metadata.parquet"].iter().any(|name| path.ends_with(name))
}

/// Labels the pictures below `root` from those of `files` that have a file name and a label.
/// A column of labels that the caller has `named` overrules the folders.
pub(super) fn apply(
    items: &mut Items,
    root: &Path,
    files: &[PathBuf],
    named: Option<&str>,
) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let has_classes = named.is_none() && Numbering::new(&items.labels).names().len() > 1;
    let names = if has_classes { &["label"] } else { Role::Label.names() };
    let ids = items.ids.iter().map(normal).collect();
    let (index, mut found) = (Index::new(&ids), Vec::new());
    for file in files {
        let table = match Table::read(
            file,
            Clues { is_key: &|cell| has_image_extension(cell), names: &[], may_hold_texts: false },
        ) {
            // Beside class folders, a file of that name may be anything.
            Err(_) if has_classes => continue,
            table => table?,
        };
        let label =
            named.map(|name| table.called(name, "label")).transpose()?.or(table.named(names));
        let Some((key, label)) = table.named(&["filename"]).zip(label) else {
            continue;
        };
        items.class_order = table.class_order(label);
        let folder = file.parent().and_then(|it| it.strip_prefix(root).ok()).unwrap_or(root);
        let find = |name: &str| Ok(index.exactly(&folder.join(normal(name)).to_string_lossy()));
        found.push((
            by_key(&table, key, &table.label_cells(label)?, &items.ids, &find)?.0,
            file,
            table.title(key),
        ));
    }
    let Some((_, file, column)) = found.first() else { return Ok(()) };
    let label = |item| found.iter().find_map(|(labels, ..)| labels.get(item)).unwrap_or_default();
    let labels = text::labels((0..items.len()).map(label));

    if !has_classes {
        items.labelling = Labelling::ByKey { file: file.into(), column: column.clone() };
        items.labels = labels;
    } else if let Some(item) = first_disagreement(&items.labels, &labels) {
        let [id, own, folder] = [&items.ids, &labels, &items.labels].map(|it| it.cell(item));
        return Err(Error::Ambiguous {
            path: file.into(),
            readings: format!("it labels {id:?} as {own:?}, but its folder says {folder:?}"),
            choice: "give this file as the labels to use it, or rename it to use the folders"
                .into(),
        });
    }
    Ok(())
}

/// An item that shows that two labellings make different classes, whatever they call them.
fn first_disagreement(one: &Column, other: &Column) -> Option<usize> {
    let (mut forth, mut back) = (HashMap::new(), HashMap::new());
    (0..one.len()).find(|&item| {
        one.get(item).zip(other.get(item)).is_some_and(|(one, other)| {
            *forth.entry(one).or_insert(other) != other || *back.entry(other).or_insert(one) != one
        })
    })
}
