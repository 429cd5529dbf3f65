//! Files that are whole or absent, whenever the process stops.

use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Result};

/// Writes a file's contents.
pub(crate) type Fill<'a> = &'a mut dyn FnMut(&mut dyn Write) -> io::Result<()>;

/// Has `fill` write a file, which replaces the one at `path` at one stroke once it is on the disk.
pub fn write_whole(path: &Path, fill: Fill) -> Result<()> {
    let written = AtomicWriteFile::open(path).and_then(|mut file| {
        fill(&mut file)?;
        file.commit()
    });
    written.map_err(Error::at(path))
}

/// Whether both paths lead to one file that exists.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
