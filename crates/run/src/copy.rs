//! A finished run's files in memory, for a program that keeps or sends a run as one value.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::{Error, Existing, Folder, Redraw, Result, draft, files};

/// The files of the run in this folder, by name, without those that only a training needs.
pub fn read_files(run: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    draft::settle(run)?;
    let names = files::ALL
        .into_iter()
        .filter(|&name| name != files::CHECKPOINT && run.join(name).is_file());
    let read = |name: &str| {
        Ok((name.into(), fs::read(run.join(name)).map_err(Error::at(&run.join(name)))?))
    };
    names.map(read).collect()
}

/// The reverse of [`read_files`], whole or not at all. Its page is then drawn for its new place.
pub fn write_files(
    run: &Path,
    contents: &BTreeMap<String, &[u8]>,
    existing: Existing,
    redraw: &Redraw,
) -> Result<()> {
    let recipe = String::from_utf8_lossy(contents.get(files::RECIPE).copied().unwrap_or_default());
    let mut folder = Folder::claim(run, existing, &recipe)?.drafted();
    for name in files::ALL.into_iter().rev() {
        contents.get(name).map_or(Ok(()), |bytes| folder.write(name, bytes))?;
    }
    folder.commit()?;
    // The page links to pictures by their paths from its folder.
    contents.get(files::CONTENTS).map_or(Ok(()), |_| redraw.run(run).map(drop))
}
