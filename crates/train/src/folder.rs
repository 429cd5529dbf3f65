//! The folder of a run. Each file in it is whole or absent, whenever the process stops.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::Serialize;

use crate::tensor_file::Versioned;
use crate::{Error, Result};

pub const RECIPE: &str = "recipe.toml";
pub const LOG: &str = "log.jsonl";
pub const CHECKPOINT: &str = "checkpoint.safetensors";
pub const MODEL: &str = "model.safetensors";
pub const TUNING: &str = "tuning.json";
pub const ASSIGNMENTS: &str = "assignments.csv";
pub const PICTURE: &str = "neurons.png";
pub const FILTERS: &str = "filters.png";
pub const FEATURES: &str = "features.npy";
pub const PAGE: &str = "report.html";
/// What the page is drawn from.
pub const CONTENTS: &str = "report.json";
/// Written after all but the report, so a folder that has it holds a finished run.
pub const METRICS: &str = "metrics.json";
const METRICS_VERSION: u32 = 1;

/// Every file of a run, in the order in which they are removed. No other is ever touched.
pub const FILES: [&str; 12] = [
    PAGE,
    CONTENTS,
    METRICS,
    FEATURES,
    FILTERS,
    PICTURE,
    ASSIGNMENTS,
    MODEL,
    TUNING,
    CHECKPOINT,
    LOG,
    RECIPE,
];

/// Starts the recipe of a run that a repeat of itself may replace.
const REPEATABLE: &str = "# Running the same demo again replaces this run.\n";

/// What becomes of a run that is already in the folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    /// It stays, and the new run is refused.
    Keep,
    /// It is replaced if it too was started so, with the very same settings; otherwise it stays.
    ReplaceIfSame,
    /// It is replaced.
    Replace,
    /// It goes on, if it has the same settings and data; otherwise it stays.
    Resume,
}

/// Writes a file's contents.
pub trait Fill: FnOnce(&mut AtomicWriteFile) -> io::Result<()> {}
impl<F: FnOnce(&mut AtomicWriteFile) -> io::Result<()>> Fill for F {}

/// The file at `path` is replaced at one stroke, once the new one is on the disk.
pub fn write_whole(path: &Path, fill: impl Fill) -> Result<()> {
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

pub struct Folder {
    path: PathBuf,
    existing: Existing,
    recipe: String,
    /// Whether the files in it are this run's.
    taken: bool,
    lock: Option<File>,
}

impl Folder {
    /// Makes sure that a run of `recipe` may go to `path`, and changes nothing there.
    pub fn new(path: &Path, existing: Existing, recipe: &str) -> Result<Self> {
        let mark = if existing == Existing::ReplaceIfSame { REPEATABLE } else { "" };
        let recipe = format!("{mark}{recipe}");
        let folder = Self { path: path.to_owned(), existing, recipe, taken: false, lock: None };
        folder.require_available()?;
        Ok(folder)
    }

    /// Creates the folder if need be, makes sure that it can be written to, and keeps others out.
    pub fn create(&mut self) -> Result<()> {
        fs::create_dir_all(&self.path).map_err(Error::at(&self.path))?;
        tempfile::tempfile_in(&self.path).map_err(Error::at(&self.path))?;
        // Not every file system can lock a folder, and a run does not need it to.
        self.lock = File::open(&self.path).ok();
        match self.lock.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => Err(Error::Busy(self.path.clone())),
            _ => Ok(()),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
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
        Ok(self.read(name)?.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }

    /// Whether the first write will remove another run's files.
    pub fn holds_another_run(&self) -> Result<bool> {
        Ok(self.existing != Existing::Resume && !self.files_present()?.is_empty())
    }

    pub fn require_empty(&self) -> Result<()> {
        self.files_present()?.pop().map_or(Ok(()), |file| Err(Error::Occupied(file)))
    }

    /// Takes the files that are there as this run's own.
    pub fn adopt(&mut self) -> Result<()> {
        self.taken = true;
        let recipe = self.recipe.clone();
        self.complete(RECIPE, |file| file.write_all(recipe.as_bytes()))
    }

    /// Writes one file. An earlier run goes only now, when this one has something to show.
    pub fn write(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(name, |file| file.write_all(contents.as_ref()))
    }

    /// As [`write`](Self::write), unless this run has already written the same.
    pub fn update(&mut self, name: &str, text: &str) -> Result<()> {
        let is_current = self.taken && self.read_text(name)?.as_deref() == Some(text);
        if is_current { Ok(()) } else { self.write(name, text) }
    }

    /// Writes one file with `fill`, unless this run has already.
    pub fn complete(&mut self, name: &str, fill: impl Fill) -> Result<()> {
        if self.taken && self.path(name).exists() { Ok(()) } else { self.write_with(name, fill) }
    }

    /// As [`complete`](Self::complete), for `metrics.json`.
    pub fn complete_metrics(&mut self, contents: impl Serialize) -> Result<()> {
        let stored = Versioned { version: METRICS_VERSION, contents };
        self.complete(METRICS, |file| writeln!(file, "{}", serde_json::to_string_pretty(&stored)?))
    }

    fn write_with(&mut self, name: &str, fill: impl Fill) -> Result<()> {
        if !self.taken {
            self.take()?;
        }
        write_whole(&self.path(name), fill)
    }

    fn take(&mut self) -> Result<()> {
        // Another run may have arrived since the first look.
        self.require_available()?;
        for path in self.files_present()? {
            fs::remove_file(&path).map_err(Error::at(&path))?;
        }
        self.taken = true;
        self.write(RECIPE, self.recipe.clone())
    }

    fn require_available(&self) -> Result<()> {
        let is_same = || self.read(RECIPE).is_ok_and(|it| it == Some(self.recipe.clone().into()));
        match self.existing {
            // A resume looks closer, once it has the data.
            Existing::Replace | Existing::Resume => self.files_present().map(drop),
            Existing::ReplaceIfSame if is_same() => Ok(()),
            Existing::ReplaceIfSame | Existing::Keep => self.require_empty(),
        }
    }

    fn files_present(&self) -> Result<Vec<PathBuf>> {
        let mut present = Vec::new();
        for path in FILES.map(|name| self.path(name)) {
            match path.symlink_metadata() {
                Ok(_) => present.push(path),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(Error::at(&self.path)(error)),
            }
        }
        Ok(present)
    }
}
