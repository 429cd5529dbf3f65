//! The items of a run, and reading those that are image files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use gsmax_analysis::Placement;
use gsmax_data::Watcher;
use gsmax_report::Assignment;
use gsmax_train::{Error, Result};
use rayon::prelude::*;

const MAX_FILE_BYTES: u64 = 2 << 30;
/// Files that are read between two passes of a network.
const CHUNK: usize = 256;

#[derive(Clone)]
pub(crate) struct Item {
    pub name: String,
    pub label: Option<String>,
    pub truth: Option<String>,
    pub file: Option<PathBuf>,
}

impl Item {
    pub fn list(
        names: Vec<String>,
        labels: Vec<Option<String>>,
        truths: Vec<Option<String>>,
        files: Vec<PathBuf>,
    ) -> Vec<Self> {
        let (mut truths, mut files) = (truths.into_iter(), files.into_iter());
        let item = |(name, label)| Self {
            name,
            label,
            truth: truths.next().flatten(),
            file: files.next(),
        };
        names.into_iter().zip(labels).map(item).collect()
    }

    /// Its file's path and contents.
    pub fn read(&self) -> gsmax_data::Result<(&Path, Vec<u8>)> {
        let (path, mut bytes) = (self.file.as_deref().unwrap_or(Path::new(&self.name)), Vec::new());
        let failed = |cause: String| gsmax_data::Error::File { path: path.into(), cause };
        let file = File::open(path).map_err(|error| failed(error.to_string()))?;
        if file.metadata().is_ok_and(|it| it.len() > MAX_FILE_BYTES) {
            return Err(failed(format!("it is larger than the limit of {MAX_FILE_BYTES} bytes")));
        }
        file.take(MAX_FILE_BYTES)
            .read_to_end(&mut bytes)
            .map_err(|error| failed(error.to_string()))?;
        Ok((path, bytes))
    }

    pub fn assignment<'a>(
        &'a self,
        placement: &Placement,
        classes: &'a [String],
    ) -> Assignment<'a> {
        Assignment {
            item: self.name.clone(),
            label: self.label.as_deref(),
            predicted: &classes[placement.predicted as usize],
            subclass: placement.subclass,
            confidence: placement.confidence,
            ground: placement.ground,
        }
    }
}

/// Has `read` go through the items' files on all threads, and hands `take` its results a chunk at a
/// time. An item that it fails on is named to the watcher, and removed.
pub(crate) fn read_all<T: Send>(
    items: &mut Vec<Item>,
    watcher: &dyn Watcher,
    read: impl Fn(&Path, &[u8]) -> gsmax_data::Result<T> + Sync,
    mut take: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    watcher.start(&format!("reading {} images", items.len()), items.len() as u64);
    let mut are_read = Vec::new();
    for chunk in items.chunks(CHUNK) {
        let read = |item: &Item| item.read().and_then(|(path, bytes)| read(path, &bytes));
        let outcomes: Vec<_> = chunk.par_iter().map(read).collect();
        are_read.extend(outcomes.iter().map(Result::is_ok));
        let skip = |error| watcher.note(&format!("skipped {error}"));
        take(outcomes.into_iter().filter_map(|outcome| outcome.map_err(skip).ok()).collect())?;
        watcher.advance(chunk.len() as u64);
    }
    let (count, mut are_read) = (items.len(), are_read.into_iter());
    items.retain(|_| are_read.next() == Some(true));
    match items.is_empty() {
        true => Err(Error::Recipe(format!("none of the {count} images can be read"))),
        false => Ok(()),
    }
}
