//! A folder of images, with a sub-folder for each class.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::picture::is_image;
use super::{Input, MAX_ITEMS, Source, name_of, text};
use crate::error::refuse;
use crate::locate::is_litter;
use crate::{Error, Result};

const SPLITS: [&str; 9] =
    ["train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval"];

pub(super) fn read(root: &Path) -> Result<Input> {
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    // An earlier run's pictures are not items, should its folder lie among the classes.
    let is_run =
        |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join("recipe.toml").exists();
    for entry in walk.filter_entry(|it| it.depth() == 0 || !(is_litter(it.path()) || is_run(it))) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_image(entry.path()) => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            // A broken link or a locked folder is listed, to be named when it fails to open.
            Err(error) if error.depth() > 0 => files.extend(error.path().map(Path::to_owned)),
            Err(error) => return Err(Error::file(root, error)),
        }
        if files.len() > MAX_ITEMS {
            refuse!(root, "it holds more images than the limit of {MAX_ITEMS}");
        }
    }
    if files.is_empty() {
        refuse!(root, "there are no images here (JPEG, PNG, WebP, BMP, TIFF or GIF)");
    }

    let parts = |file: &Path| -> Vec<String> {
        let relative = file.strip_prefix(root).unwrap_or(file);
        relative.iter().map(|part| part.to_string_lossy().into()).collect()
    };
    let paths: Vec<_> = files.iter().map(|file| parts(file)).collect();
    let folders: Vec<_> = paths.iter().map(|path| &path[..path.len() - 1]).collect();
    let depth = class_depth(&name_of(root), &folders);
    let class = |folders: &&[String]| folders.get(depth).map(|name| text::composed(name));
    Ok(Input {
        names: paths.iter().map(|path| path.join("/")).collect(),
        labels: folders.iter().map(class).collect(),
        source: Source::Images(files),
    })
}

/// How many folders lie above the classes: the splits, and the copy of the root that unpacking an
/// archive leaves.
fn class_depth(root: &str, folders: &[&[String]]) -> usize {
    let is_above_classes = |depth: usize| {
        let names =
            |below| folders.iter().filter(move |it| it.len() > depth + below).map(|it| &it[depth]);
        let is_split = |name: &String| SPLITS.contains(&name.to_lowercase().as_str());
        // Beside two splits or more there may be a folder of images without labels.
        let has_splits =
            names(1).all(is_split) && (names(0).all(is_split) || names(1).min() != names(1).max());
        names(1).next().is_some()
            && (has_splits || (depth == 0 && names(0).all(|name| name == root)))
    };
    (0..).find(|&depth| !is_above_classes(depth)).unwrap_or(0)
}
