//! Replaces a run whole or not at all.
//!
//! The new run is written to a hidden draft inside the folder. Renaming the draft decides the
//! matter: before that the old run stands untouched, and after it whoever opens the folder next
//! completes the exchange. The folder itself is never swapped, since it may be a mount point or a
//! shell's current folder, and may hold the user's own files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::files::{ALL, NETWORK};
use crate::{Error, Result};

pub(crate) const DRAFT: &str = ".gsmax-draft";
/// The draft's name while the old files go, and then while the new ones take their places.
const READY: &str = ".gsmax-ready";
const PLACING: &str = ".gsmax-placing";

/// Makes the draft the folder's run. The caller holds the folder's lock.
pub(crate) fn commit(folder: &Path) -> Result<()> {
    fs::rename(folder.join(DRAFT), folder.join(READY)).map_err(Error::at(folder))?;
    complete(folder).map(drop)
}

/// Completes an exchange, and says whether one was under way. The caller holds the folder's lock.
pub(crate) fn complete(folder: &Path) -> Result<bool> {
    let (ready, placing) = (folder.join(READY), folder.join(PLACING));
    // A draft with a network of its own replaces the old run's too.
    let parts = |draft: &Path| [NETWORK, ""].map(|it| draft.join(it).is_dir().then_some(it));
    if ready.exists() {
        for part in parts(&ready).into_iter().flatten() {
            for path in ALL.map(|name| folder.join(part).join(name)) {
                unless_absent(fs::remove_file(&path)).map_err(Error::at(&path))?;
            }
        }
        if ready.join(NETWORK).exists() {
            // It stays if the user has put something there.
            fs::remove_dir(folder.join(NETWORK)).ok();
        }
        fs::rename(&ready, &placing).map_err(Error::at(&ready))?;
    }
    if !placing.exists() {
        return Ok(false);
    }
    for part in parts(&placing).into_iter().flatten() {
        let (from, to) = (placing.join(part), folder.join(part));
        for name in ALL.into_iter().rev().filter(|name| from.join(name).exists()) {
            let moved =
                fs::create_dir_all(&to).and_then(|()| fs::rename(from.join(name), to.join(name)));
            moved.map_err(Error::at(&to.join(name)))?;
        }
    }
    fs::remove_dir_all(&placing).map_err(Error::at(&placing))?;
    Ok(true)
}

/// As [`complete`], for a reader. It waits for a writer that is still at it.
pub(crate) fn settle(folder: &Path) -> Result<()> {
    if !folder.join(READY).exists() && !folder.join(PLACING).exists() {
        return Ok(());
    }
    // Not every file system can lock a folder.
    let _lock = File::open(folder).and_then(|file| file.lock().map(|()| file));
    complete(folder).map(drop)
}

pub(crate) fn discard(folder: &Path) -> Result<()> {
    let draft = folder.join(DRAFT);
    unless_absent(fs::remove_dir_all(&draft)).map_err(Error::at(&draft))
}

fn unless_absent(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{LOG, METRICS, MODEL, RECIPE};

    const OLD: [&str; 4] = ["network/recipe.toml", METRICS, LOG, RECIPE];
    const NEW: [&str; 4] = ["network/log.jsonl", RECIPE, MODEL, METRICS];

    fn put(folder: &Path, names: &[&str], text: &str) {
        for path in names.iter().map(|name| folder.join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    #[test]
    fn an_exchange_that_is_cut_off_at_any_step_ends_with_the_new_run() {
        for step in 0..=OLD.len() + NEW.len() + 1 {
            let folder = tempfile::tempdir().unwrap();
            let folder = folder.path();
            put(folder, &["notes.txt"], "mine");
            if let Some(left) = OLD.get(step..) {
                put(folder, left, "old");
                put(&folder.join(READY), &NEW, "new");
            } else {
                let (placed, left) = NEW.split_at(step - OLD.len() - 1);
                fs::create_dir_all(folder.join(PLACING).join(NETWORK)).unwrap();
                put(folder, placed, "new");
                put(&folder.join(PLACING), left, "new");
            }
            settle(folder).unwrap();
            let text = |name| fs::read_to_string(folder.join(name)).ok();
            assert_eq!(NEW.map(text), [(); 4].map(|()| Some("new".into())), "step {step}");
            assert_eq!([OLD[0], LOG, "notes.txt"].map(text), [None, None, Some("mine".into())]);
            assert_eq!(folder.read_dir().unwrap().count(), 5, "step {step}");
        }
    }
}
