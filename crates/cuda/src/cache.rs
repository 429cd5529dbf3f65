//! The user's cache, which holds what was found out about a card.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("gsmax"))
}

/// Other processes see the old text or the new, and never a part.
pub fn write(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.persist(file)?;
    Ok(())
}
