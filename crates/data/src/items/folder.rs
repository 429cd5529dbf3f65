//! A folder of images or of texts, with a sub-folder for each class.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::class_folders::classes;
use super::metadata::is_metadata;
use super::{Content, Items, Labelling};
use crate::decode::{READABLE, is_image};
use crate::files::{has_text_extension, is_litter, name_of};
use crate::parquet::has_parquet_extension;
use crate::text::natural_order;
use crate::{Error, MAX_ITEMS, Result, refuse};

/// More pictures or texts than this are the items, even beside Parquet files.
const STRAYS: usize = 3;

/// What a folder holds.
pub(super) enum Found {
    /// With the metadata files among them.
    Items(Box<Items>, Vec<PathBuf>),
    /// The Parquet files of one table.
    Shards(Vec<PathBuf>),
}

/// An earlier run's own files are no items, should its folder lie among the classes.
fn is_of_a_run(entry: &DirEntry) -> bool {
    const OWN: [&str; 4] = ["neurons.png", "filters.png", "report.html", "assignments.parquet"];
    OWN.iter().any(|name| entry.file_name() == *name)
        && entry.path().with_file_name("recipe.toml").exists()
}

/// As for pyarrow, a name that starts with `_` belongs to the writer, as Spark's `_temporary` does.
fn is_shard(root: &Path, file: &Path) -> bool {
    let mut parts = file.strip_prefix(root).unwrap_or(file).iter();
    has_parquet_extension(file) && !parts.any(|part| part.as_encoded_bytes().starts_with(b"_"))
}

pub(super) fn read(root: &Path) -> Result<Found> {
    let (mut metadata, mut shards) = (Vec::new(), Vec::new());
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let (mut files, mut texts, mut broken) = (Vec::new(), Vec::new(), 0);
    for entry in
        walk.filter_entry(|it| it.depth() == 0 || !(is_litter(it.path()) || is_of_a_run(it)))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_image(entry.path()) => {
                files.push(entry.into_path());
            }
            Ok(entry) if entry.file_type().is_file() && has_text_extension(entry.path()) => {
                texts.push(entry.into_path());
            }
            Ok(entry) if is_metadata(entry.path()) => metadata.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_file() && is_shard(root, entry.path()) => {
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
    // Without pictures to describe, it is a table like any other.
    if files.len() + texts.len() == 2 * broken {
        shards.extend(metadata.iter().filter(|it| is_shard(root, it)).cloned());
    }
    // A data set may come with a note, or with a picture for its card.
    if !shards.is_empty() && files.len().max(texts.len()) <= broken + STRAYS {
        shards.sort_by_cached_key(|it| natural_order(&it.to_string_lossy()));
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
