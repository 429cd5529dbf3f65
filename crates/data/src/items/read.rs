//! Which reader takes a user's input.

use std::path::Path;

use super::folder::Found;
use super::{Content, Items, folder, from_table, metadata};
use crate::decode::{has_image_extension, is_image};
use crate::files::name_of;
use crate::npy::{Array, Kind, kind_of};
use crate::table::Table;
use crate::table::header::Clues;
use crate::{Cells, Columns, Error, Reader, Result, Role};

impl Items {
    /// Reads one item or more, with the labels that they bring: a folder of pictures or of texts, a
    /// table, one picture, or a `.npy` array.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Reader::default().read(path)?.loaded()
    }

    /// As [`read`](Self::read), but [joins](Self::join) the labels in a file of their own.
    pub fn read_with_labels(path: impl AsRef<Path>, labels: impl AsRef<Path>) -> Result<Self> {
        let mut items = Reader { skips_labels: true, ..Reader::default() }.read(path)?.loaded()?;
        items.join(labels, Role::Label)?;
        Ok(items)
    }

    /// The same items, with any embeddings in memory.
    pub fn loaded(mut self) -> Result<Self> {
        if let Content::Stored(stored) = &self.content {
            let all = Content::Vectors { values: stored.load()?.into(), width: stored.width() };
            self.content = self.rows.as_ref().map(|rows| all.select(rows)).unwrap_or(all);
        }
        Ok(self)
    }
}

impl Reader {
    /// As [`Items::read`], but embeddings in Parquet stay there until they are [loaded](Items::loaded).
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Items> {
        let path = path.as_ref();
        let items = if path.metadata().map_err(|error| Error::file(path, error))?.is_dir() {
            match folder::read(path)? {
                Found::Shards(files) => from_table::read(Table::of_shards(path, &files)?, self)?,
                Found::Items(items, metadata) => self.of_folder(path, *items, &metadata)?,
            }
        } else if kind_of(path)? == Kind::Array {
            // `*` says how to take the whole of it.
            let [embedding, features] = [&self.columns.embedding, &self.columns.features]
                .map(|it| it.clone().filter(|it| it != "*"));
            self.require_no_columns(
                path,
                &Columns { embedding, features, ..self.columns.clone() },
            )?;
            let (values, width) = Array::open(path)?.embeddings()?;
            Items::from_vectors(values, width)?
        } else if is_image(path) {
            self.require_no_columns(path, &self.columns)?;
            let ids = path.file_name().iter().map(|name| name.to_string_lossy()).collect();
            Items::new(ids, Content::Pictures(vec![path.into()]))
        } else {
            let earlier = self.precedent.iter().flat_map(|it| it.columns.names());
            let names = &Vec::from_iter(self.columns.names().into_iter().chain(earlier));
            let clues =
                Clues { is_key: &|cell| has_image_extension(cell), names, may_hold_texts: true };
            from_table::read(Table::peek(path, clues)?, self)?
        };
        Ok(self.finished(items, name_of(path)))
    }

    /// Takes a table in memory as [`read`](Self::read) would its file. `name` is what messages call it.
    pub fn read_table(&self, name: &str, table: Vec<(String, Cells)>) -> Result<Items> {
        let items = from_table::read(Table::of_columns(name.as_ref(), table)?, self)?;
        Ok(self.finished(items, name.into()))
    }

    fn finished(&self, items: Items, name: String) -> Items {
        Items {
            name,
            needs_named_ids: self.precedent.as_ref().is_some_and(|it| it.needs_named_ids),
            ..items
        }
    }

    fn of_folder(
        &self,
        path: &Path,
        mut items: Items,
        metadata: &[std::path::PathBuf],
    ) -> Result<Items> {
        let label = self.columns.label.clone().filter(|_| metadata.is_empty());
        self.require_no_columns(path, &Columns { label, ..self.columns.clone() })?;
        if !self.skips_labels {
            metadata::apply(&mut items, path, metadata, self.columns.label.as_deref())?;
        }
        Ok(items)
    }

    fn require_no_columns(&self, path: &Path, columns: &Columns) -> Result<()> {
        let Columns { text, path: files, embedding, features, id, label, .. } = columns;
        let label = &label.clone().filter(|_| !self.skips_labels);
        let fields = [
            ("text", text),
            ("path", files),
            ("embedding", embedding),
            ("features", features),
            ("id", id),
            ("label", label),
        ];
        match fields.into_iter().find_map(|(field, name)| Some((field, name.clone()?))) {
            Some((field, name)) => Err(Error::NotATable { path: path.into(), field, name }),
            None => Ok(()),
        }
    }
}
