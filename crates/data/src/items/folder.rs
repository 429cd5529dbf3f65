//! A folder of images or of texts, with a sub-folder for each class.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::class_folders::classes;
use super::metadata::is_metadata;
use super::{Content, Items, Labelling};
use crate::decode::{READABLE, is_image};
use crate::error::refuse;
use crate::files::{has_text_extension, is_litter, name_of};
use crate::parquet::has_parquet_extension;
use crate::{Error, MAX_ITEMS, Result};

/// More pictures or texts than this are the items, even beside Parquet files.
const STRAYS: usize = 3;

/// What a folder holds.
pub(super) enum Found {
    /// With the metadata files among them.
    Items(Box<Items>, Vec<PathBuf>),
    /// The Parquet files of one table.
    Shards(Vec<PathBuf>),
}

pub(super) fn read(root: &Path) -> Result<Found> {
    let (mut metadata, mut shards) = (Vec::new(), Vec::new());
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let (mut files, mut texts, mut broken) = (Vec::new(), Vec::new(), 0);
    // An earlier run's pictures are not items, should its folder lie among the classes.
    let is_run =
        |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join("recipe.toml").exists();
    for entry in walk.filter_entry(|it| it.depth() == 0 || !(is_litter(it.path()) || is_run(it))) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_image(entry.path()) => {
                files.push(entry.into_path());
            }
            Ok(entry) if entry.file_type().is_file() && has_text_extension(entry.path()) => {
                texts.push(entry.into_path());
            }
            Ok(entry) if is_metadata(entry.path()) => metadata.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_file() && has_parquet_extension(entry.path()) => {
                shards.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            // A broken link or a locked folder is listed, to be named when it fails to open.
            Err(error) if error.depth() > 0 => {
                files.extend(error.path().map(Path::to_owned));
                texts.extend(error.path().map(Path::to_owned));
                broken += 1;
            }
            Err(error) => return Err(Error::file(root, error)),
        }
        if files.len().max(texts.len()) > MAX_ITEMS {
            return Err(Error::TooManyItems(root.into()));
        }
    }
    // A data set may come with a note, or with a picture for its card.
    if !shards.is_empty() && files.len().max(texts.len()) <= broken + STRAYS {
        shards.sort_by_cached_key(|it| by_number(&it.to_string_lossy()));
        return Ok(Found::Shards(shards));
    }
    // Texts beside pictures are captions or notes, unless they far outnumber them.
    let are_texts = texts.len() - broken > 3 * (files.len() - broken);
    let files = if are_texts { texts } else { files };
    if files.is_empty() {
        refuse!(root, "there are no images here ({READABLE}), and no .txt or .parquet files");
    }

    let parts = |file: &Path| -> Vec<String> {
        let relative = file.strip_prefix(root).unwrap_or(file);
        relative.iter().map(|part| part.to_string_lossy().into()).collect()
    };
    let paths: Vec<_> = files.iter().map(|file| parts(file)).collect();
    let labels = classes(&name_of(root), paths.iter().map(|it| &it[..it.len() - 1]).collect());
    let labelling = if labels.is_blank() { Labelling::Absent } else { Labelling::Folders };
    let ids = paths.iter().map(|path| path.join("/")).collect();
    let content = if are_texts { Content::TextFiles(files) } else { Content::Pictures(files) };
    Ok(Found::Items(Items { labels, labelling, ..Items::new(ids, content) }.into(), metadata))
}

/// Puts `part-2` before `part-10`, as Dask and DuckDB number their shards.
fn by_number(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.into()))
        .collect()
}
