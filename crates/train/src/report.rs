//! A run folder's report, and the names that a user saves from it.

use std::io::Write;
use std::path::{Path, PathBuf};

use gsmax_data::input::read_text;
use gsmax_report::{Names, Report};

use crate::folder::{self, Folder, write_whole};
use crate::{Error, Result};

const MAX_MEBIBYTES: u64 = 64;

/// What tells a model file from any other.
pub fn model_id(bytes: &[u8]) -> String {
    format!("{:08x}", crc32fast::hash(bytes))
}

/// Writes the page and its contents, unless the run has them already.
pub fn complete(folder: &mut Folder, make: impl FnOnce() -> Result<Report>) -> Result<()> {
    let path = folder.path(folder::CONTENTS);
    let report = if path.exists() { read(&path)? } else { make()? };
    folder.complete(folder::CONTENTS, |file| file.write_all(report.to_json().as_bytes()))?;
    folder.complete(folder::PAGE, |file| report.write_page(file, &Names::default()))
}

/// Writes the page of the run in this folder again, and says where it is.
pub fn rewrite(run: &Path, names: Option<&Path>) -> Result<PathBuf> {
    let (contents, page) = (run.join(folder::CONTENTS), run.join(folder::PAGE));
    if !contents.exists() && run.join(folder::RECIPE).exists() {
        return Err(Error::Recipe(format!(
            "{} is missing; repeat the run's train command with --resume, or its discover command with --overwrite",
            contents.display()
        )));
    }
    let report = read(&contents)?;
    let names = read_names(names, report.model(), &report.sizes())?;
    write_whole(&page, |file| report.write_page(file, &names))?;
    Ok(page)
}

/// The names in `file`, if there is one, for a model whose classes have `sizes` neurons.
pub fn read_names(file: Option<&Path>, model: &str, sizes: &[usize]) -> Result<Names> {
    let Some(path) = file else { return Ok(Names::default()) };
    Names::parse(&read_text(path, MAX_MEBIBYTES)?, model, sizes)
        .map_err(Error::about(&path.display().to_string()))
}

fn read(path: &Path) -> Result<Report> {
    Report::from_json(&read_text(path, MAX_MEBIBYTES)?)
        .map_err(Error::about(&path.display().to_string()))
}
