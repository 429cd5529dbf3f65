//! Parquet: one file, or a folder of shards that make one table.
//!
//! A table's columns are the schema's *leaves*, so a struct gives one for each of its fields.

mod cells;
mod embeddings;
mod pictures;
mod runs;
mod write;

use std::collections::HashMap;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::SchemaDescPtr;
use serde_json::Value;

pub use self::embeddings::StoredVectors;
pub(crate) use self::pictures::Blobs;
pub use self::write::{Typed, is_parquet_by_gsmax, rewrite_parquet, write_parquet};
use crate::{Column, Error, MAX_ITEMS, Result, refuse};

pub(crate) fn has_parquet_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| ["parquet", "parq", "pq"].iter().any(|own| it.eq_ignore_ascii_case(own)))
}

#[derive(Debug, PartialEq)]
pub(crate) struct Shards {
    files: Vec<Shard>,
    /// That of the first file.
    schema: SchemaDescPtr,
    /// One for each leaf.
    pub names: Vec<String>,
    /// What Hugging Face's `datasets` says about the columns.
    features: Value,
    /// For each leaf, whether it holds bytes that are not text.
    binary: Vec<bool>,
}

#[derive(Debug, PartialEq)]
struct Shard {
    path: PathBuf,
    rows: usize,
    schema: SchemaDescPtr,
    /// Where it has each of the table's leaves.
    leaves: Vec<usize>,
}

/// A run of rows in one file.
struct Group<'a> {
    path: &'a Path,
    /// Counted within that file.
    first: usize,
    rows: usize,
    reader: &'a dyn RowGroupReader,
    leaves: &'a [usize],
}

impl Shards {
    /// There is one file or more.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let (mut files, mut first) = (Vec::new(), None::<(SchemaDescPtr, Value)>);
        for path in paths {
            let reader = open(path)?;
            let metadata = reader.metadata().file_metadata();
            let pairs = metadata.key_value_metadata().into_iter().flatten();
            let json = pairs
                .filter(|pair| pair.key == "huggingface")
                .find_map(|pair| pair.value.as_deref());
            let described =
                json.and_then(|json| serde_json::from_str::<Value>(json).ok()).unwrap_or_default();
            let own = (metadata.schema_descr_ptr(), described["info"]["features"].clone());
            let leaves = matched((path, &own), (&paths[0], first.get_or_insert(own.clone())))?;
            let rows = usize::try_from(metadata.num_rows()).unwrap_or(usize::MAX);
            files.push(Shard { path: path.clone(), rows, schema: own.0, leaves });
        }
        if files.iter().fold(0, |rows: usize, file| rows.saturating_add(file.rows)) > MAX_ITEMS {
            return Err(Error::TooManyItems(paths[0].clone()));
        }
        let (schema, features) = first.expect("there is a file");
        let mut shards =
            Self { files, names: names(&schema), schema, features, binary: Vec::new() };
        shards.binary = shards.find_binary()?;
        Ok(shards)
    }

    pub fn len(&self) -> usize {
        self.files.iter().map(|file| file.rows).sum()
    }

    /// The columns that only the folders below `root` hold, as in `label=cat/0.parquet`.
    pub fn partitions(&self, root: &Path) -> Vec<(String, Column)> {
        let pairs = |file: &Path| -> Vec<(String, String)> {
            let folders = file.strip_prefix(root).ok().and_then(Path::parent).into_iter().flatten();
            let decoded = |text: &str| {
                percent_encoding::percent_decode_str(text)
                    .decode_utf8_lossy()
                    .replace("__HIVE_DEFAULT_PARTITION__", "")
            };
            folders
                .filter_map(|it| it.to_str()?.split_once('='))
                .map(|(key, it)| (decoded(key), decoded(it)))
                .collect()
        };
        let column = |key: String| {
            let cells = self.files.iter().flat_map(|Shard { path: file, rows, .. }| {
                let value =
                    pairs(file).into_iter().find(|pair| pair.0 == key).unwrap_or_default().1;
                std::iter::repeat_n(value, *rows)
            });
            let cells = cells.collect();
            (key, cells)
        };
        pairs(&self.files[0].path)
            .into_iter()
            .map(|pair| pair.0)
            .filter(|key| !self.names.contains(key))
            .map(column)
            .collect()
    }

    /// Hands `take` each group of rows in turn, until it says to stop.
    fn each_group(&self, take: &mut dyn FnMut(Group) -> Result<bool>) -> Result<()> {
        for Shard { path, rows: promised, leaves, .. } in &self.files {
            let (file, mut first) = (open(path)?, 0);
            for index in 0..file.num_row_groups() {
                let reader = &*guarded(path, || file.get_row_group(index))?;
                let rows = usize::try_from(reader.metadata().num_rows()).unwrap_or(usize::MAX);
                if rows > promised - first {
                    break;
                } else if !take(Group { path, first, rows, reader, leaves })? {
                    return Ok(());
                }
                first += rows;
            }
            if first != *promised {
                refuse!(
                    path,
                    "it is damaged or has changed: it does not have the {promised} rows that it gave"
                );
            }
        }
        Ok(())
    }
}

fn open(path: &Path) -> Result<SerializedFileReader<File>> {
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    guarded(path, || SerializedFileReader::new(file))
}

/// The library panics on some damaged files.
fn guarded<T>(path: &Path, work: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|_| "the decoder failed".to_owned());
    let outcome = outcome.and_then(|it| it.map_err(|error| error.to_string()));
    outcome.map_err(|cause| {
        Error::file(path, format!("it is truncated, damaged or not Parquet ({cause})"))
    })
}

/// A leaf goes by its column's name, unless a struct has it beside others. A picture's bytes do so too.
fn names(schema: &SchemaDescPtr) -> Vec<String> {
    let roots: Vec<_> =
        (0..schema.num_columns()).map(|leaf| schema.get_column_root_idx(leaf)).collect();
    let name = |leaf: usize| {
        let (column, root) = (schema.column(leaf), roots[leaf]);
        let is_alone = roots.get(leaf + 1) != Some(&root) && (leaf == 0 || roots[leaf - 1] != root);
        match column.path().parts() {
            [root, field] if field == "bytes" => root.clone(),
            [root, ..] if is_alone => root.clone(),
            parts => parts.join("."),
        }
    };
    (0..schema.num_columns()).map(name).collect()
}

/// A file, its schema, and what `datasets` says about it.
type Described<'a> = (&'a Path, &'a (SchemaDescPtr, Value));

/// Where a file has each leaf of the first. As for pyarrow, their order and their nulls may differ.
fn matched(
    (path, (own, features)): Described,
    (other, (first, first_features)): Described,
) -> Result<Vec<usize>> {
    let (names, expected, other) = (names(own), names(first), other.display());
    let [places, expected_places] =
        [&names, &expected].map(|all| all.iter().zip(0..).collect::<HashMap<_, usize>>());
    if let Some(name) = expected.iter().find(|name| !places.contains_key(name)) {
        refuse!(path, "it lacks the column {name:?}, which {other} has");
    } else if let Some(name) = names.iter().find(|name| !expected_places.contains_key(name)) {
        refuse!(path, "it has a column {name:?}, which {other} lacks");
    }
    let kind = |schema: &SchemaDescPtr, leaf| {
        let column = schema.column(leaf);
        (column.physical_type(), column.logical_type_ref().cloned(), column.max_rep_level())
    };
    let find = |(leaf, name): (usize, &String)| {
        let place = if names.get(leaf) == Some(name) { leaf } else { places[name] };
        if kind(own, place) != kind(first, leaf)
            || features[name]["names"] != first_features[name]["names"]
        {
            refuse!(path, "its column {name:?} has another type than in {other}");
        }
        Ok(place)
    };
    expected.iter().enumerate().map(find).collect()
}
