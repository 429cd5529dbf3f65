//! Which reader takes a user's input.

use std::path::Path;

use super::folder::Found;
use super::list::Wanted;
use super::{Columns, Content, Items, folder, list, metadata};
use crate::decode::{has_image_extension, is_image};
use crate::files::name_of;
use crate::npy::{Array, Kind, kind_of};
use crate::table::Table;
use crate::table::header::Clues;
use crate::{Cells, Error, Result, Role};

impl Items {
    /// Reads one item or more, with the labels that they bring: a folder of pictures or of `.txt`
    /// files, a table of texts, pictures or embeddings, one picture, or a `.npy` file of embeddings.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_columns(path, &Columns::default())
    }

    /// As [`read`](Self::read), with names for some of a table's columns.
    pub fn read_columns(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        listed(path.as_ref(), columns, Wanted::Labelled)
    }

    /// As [`read_columns`](Self::read_columns), without looking for labels in any table.
    pub fn read_unlabelled(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        listed(path.as_ref(), columns, Wanted::Unlabelled)
    }

    /// As [`read_unlabelled`](Self::read_unlabelled), but a table's row without a path is an item
    /// too, which cannot be read. So the items are in step with the rows.
    pub fn read_every_row(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        listed(path.as_ref(), columns, Wanted::EveryRow)
    }

    /// As [`read_columns`](Self::read_columns) or, without `labels`, [`read_unlabelled`](Self::read_unlabelled).
    /// Embeddings in Parquet stay [stored](Content::Stored) there.
    pub fn read_lazily(path: impl AsRef<Path>, columns: &Columns, labels: bool) -> Result<Self> {
        lazily(path.as_ref(), columns, if labels { Wanted::Labelled } else { Wanted::Unlabelled })
    }

    /// The same items, with any embeddings in memory.
    pub fn loaded(mut self) -> Result<Self> {
        if let Content::Stored(stored) = &self.content {
            self.content =
                Content::Vectors { values: stored.load()?.into(), width: stored.width() };
        }
        Ok(self)
    }

    /// Takes a table in memory as [`read_columns`](Self::read_columns) would its file. It has labels only in the
    /// column that is named for them. `name` is what messages call it.
    pub fn from_table(name: &str, table: Vec<(String, Cells)>, columns: &Columns) -> Result<Self> {
        let wanted = if columns.label.is_some() { Wanted::Labelled } else { Wanted::Unlabelled };
        Ok(Self {
            name: name.into(),
            ..list::read(Table::of_columns(name.as_ref(), table)?, columns, wanted)?
        })
    }

    /// As [`read`](Self::read), but [joins](Self::join) the labels in a file of their own.
    pub fn read_with_labels(path: impl AsRef<Path>, labels: impl AsRef<Path>) -> Result<Self> {
        let mut items = Self::read_unlabelled(path, &Columns::default())?;
        items.join(labels, Role::Label)?;
        Ok(items)
    }
}

fn listed(path: &Path, columns: &Columns, wanted: Wanted) -> Result<Items> {
    lazily(path, columns, wanted)?.loaded()
}

fn lazily(path: &Path, columns: &Columns, wanted: Wanted) -> Result<Items> {
    let wants_labels = wanted == Wanted::Labelled;
    let (mut metadata, label) = (Vec::new(), columns.label.as_deref().filter(|_| wants_labels));
    let named = |items| Items { name: name_of(path), ..items };
    let mut items = if path.metadata().map_err(|error| Error::file(path, error))?.is_dir() {
        match folder::read(path)? {
            Found::Shards(files) => {
                return list::read(Table::of_shards(path, &files)?, columns, wanted).map(named);
            }
            Found::Items(items, files) => {
                metadata = files;
                *items
            }
        }
    } else if kind_of(path)? == Kind::Array {
        let (values, width) = Array::open(path)?.embeddings()?;
        Items::from_vectors(values, width)?
    } else if is_image(path) {
        let ids = path.file_name().iter().map(|name| name.to_string_lossy()).collect();
        Items::new(ids, Content::Pictures(vec![path.into()]))
    } else {
        let names = &columns.names();
        let clues =
            Clues { is_key: &|cell| has_image_extension(cell), names, may_hold_texts: true };
        return list::read(Table::peek(path, clues)?, columns, wanted).map(named);
    };
    let label_of_table = label.filter(|_| metadata.is_empty());
    let unmet = [
        ("text", columns.text.as_deref()),
        ("path", columns.path.as_deref()),
        ("embedding", columns.embedding.as_deref()),
        ("id", columns.id.as_deref()),
        ("label", label_of_table),
    ];
    if let Some((field, name)) = unmet.into_iter().find_map(|(field, name)| Some((field, name?))) {
        return Err(Error::NotATable { path: path.into(), field, name: name.into() });
    }
    if wants_labels {
        metadata::apply(&mut items, path, &metadata, label)?;
    }
    Ok(named(items))
}
