//! A folder that one run has to itself.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::atomic::Fill;
use crate::draft::{self, DRAFT};
use crate::{Error, Result, files, write_whole};

/// Starts the recipe of a run that a repeat of itself may replace.
const REPEATABLE: &str = "# Running the same demo again replaces this run.\n";
const MAX_TEXT_MEBIBYTES: u64 = 1024;

/// What becomes of a run that is already in the folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    /// It stays, and the new run is refused.
    Keep,
    /// It is replaced if it too was started so, with the very same settings; otherwise it stays.
    ReplaceIfSame,
    /// It is replaced, once the new run is finished.
    Replace,
    /// It goes on, if it has the same settings and data; otherwise it stays.
    Resume,
}

/// The folder of a run in progress. Each file in it is whole or absent, whenever the process stops.
///
/// A run that replaces another is written to a hidden draft inside the folder, and takes the
/// other's place only when it is [finished](Self::finish).
pub struct Folder {
    path: PathBuf,
    recipe: String,
    is_drafted: bool,
    /// Whether the files that it reads and writes are this run's.
    is_taken: bool,
    was_absent: bool,
    _lock: Option<File>,
}

impl Folder {
    /// Makes sure that a run of `recipe` may go to `path` and can be written there, and keeps other
    /// runs out. No file is written until this one has something to show.
    pub fn claim(path: &Path, existing: Existing, recipe: &str) -> Result<Self> {
        let was_absent = !path.exists();
        fs::create_dir_all(path).map_err(Error::at(path))?;
        tempfile::tempfile_in(path).map_err(Error::at(path))?;
        // Not every file system can lock a folder, and a run does not need it to.
        let lock = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(Error::Busy(path.into()));
        }
        let was_cut_off = draft::complete(path)?;

        let mark = if existing == Existing::ReplaceIfSame { REPEATABLE } else { "" };
        let recipe = format!("{mark}{recipe}");
        let is_same =
            |run: &Path| fs::read(run.join(files::RECIPE)).is_ok_and(|it| it == recipe.as_bytes());
        let is_drafted = match (existing, present(path)?.pop()) {
            // A resume looks closer, once it has the data.
            (Existing::Resume, _) => is_same(&path.join(DRAFT)),
            (_, None) => false,
            (Existing::Replace, _) => true,
            (Existing::ReplaceIfSame, _) if is_same(path) => true,
            (Existing::Keep, _) if was_cut_off && is_same(path) => true,
            (_, Some(file)) => return Err(Error::Occupied(file)),
        };
        Ok(Self { path: path.into(), recipe, is_drafted, is_taken: false, was_absent, _lock: lock })
    }

    /// The recipes of the runs that could go on at `path`: any that was to replace its run, and that run's.
    pub fn recipes(path: &Path) -> Vec<String> {
        let read =
            |run: &Path| gsmax_data::read_text(&run.join(files::RECIPE), MAX_TEXT_MEBIBYTES).ok();
        [&path.join(DRAFT), path].into_iter().filter_map(read).collect()
    }

    /// Has the run go to a draft even in an empty folder, so that it appears only when it is
    /// finished. That suits a run which cannot be resumed.
    #[must_use]
    pub fn drafted(mut self) -> Self {
        self.is_drafted = true;
        self
    }

    /// Where one of the run's files is for now.
    pub fn path(&self, name: &str) -> PathBuf {
        self.working().join(name)
    }

    /// Makes a draft's [network](files::NETWORK) folder, which will replace the old run's.
    pub fn replace_network(&mut self) -> Result<PathBuf> {
        self.take()?;
        let path = self.path(files::NETWORK);
        fs::create_dir_all(&path).map_err(Error::at(&path))?;
        Ok(path)
    }

    /// One file, if it is there.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match fs::read(self.path(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(Error::at(&self.path(name))),
        }
    }

    /// As [`read`](Self::read), for text, which an editor may have saved again.
    pub fn read_text(&self, name: &str) -> Result<Option<String>> {
        let path = self.path(name);
        Ok(path.exists().then(|| gsmax_data::read_text(&path, MAX_TEXT_MEBIBYTES)).transpose()?)
    }

    /// Fails if any file of a run is there.
    pub fn require_empty(&self) -> Result<()> {
        present(&self.working())?.pop().map_or(Ok(()), |file| Err(Error::Occupied(file)))
    }

    /// Takes the files that are there as this run's own.
    pub fn adopt(&mut self) -> Result<()> {
        self.is_taken = true;
        let recipe = self.recipe.clone();
        self.complete(files::RECIPE, &mut |file| file.write_all(recipe.as_bytes()))
    }

    /// Writes one file.
    pub fn write(&mut self, name: &str, contents: &[u8]) -> Result<()> {
        self.take()?;
        write_whole(&self.path(name), &mut |file| file.write_all(contents))
    }

    /// Writes one file with `fill`, unless this run has already.
    pub(crate) fn complete(&mut self, name: &str, fill: Fill) -> Result<()> {
        self.take()?;
        if self.path(name).exists() { Ok(()) } else { write_whole(&self.path(name), fill) }
    }

    pub(crate) fn commit(self) -> Result<()> {
        if self.is_drafted { draft::commit(&self.path) } else { Ok(()) }
    }

    /// Starts the run's files, unless they are started.
    pub(crate) fn take(&mut self) -> Result<()> {
        if self.is_taken {
            return Ok(());
        }
        draft::discard(&self.path)?;
        let working = self.working();
        fs::create_dir_all(&working).map_err(Error::at(&working))?;
        // These are what a resume has found of a run with neither a checkpoint nor a model.
        for path in present(&working)? {
            fs::remove_file(&path).map_err(Error::at(&path))?;
        }
        self.adopt()
    }

    /// Where the run will be once it is finished.
    pub(crate) fn home(&self) -> &Path {
        &self.path
    }

    pub(crate) fn working(&self) -> PathBuf {
        if self.is_drafted { self.path.join(DRAFT) } else { self.path.clone() }
    }
}

impl Drop for Folder {
    /// A run that failed leaves only what can be resumed.
    fn drop(&mut self) {
        if self.is_drafted && self.is_taken && !self.path(files::CHECKPOINT).exists() {
            draft::discard(&self.path).ok();
        }
        if self.was_absent {
            fs::remove_dir(&self.path).ok();
        }
    }
}

fn present(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut present = Vec::new();
    for path in files::ALL.map(|name| folder.join(name)) {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => {
                return Err(Error::at(&path)(ErrorKind::IsADirectory.into()));
            }
            Ok(_) => present.push(path),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(Error::at(folder)(error)),
        }
    }
    Ok(present)
}
