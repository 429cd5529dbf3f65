//! A run's report, and the names that a user saves from it.

use std::path::{Path, PathBuf};

use gsmax_data::read_text;
use gsmax_report::{Names, Report};

use crate::{Error, Result, draft, files, write_whole};

const MAX_MEBIBYTES: u64 = 64;

/// Writes the page of the run in this folder again, with the `names` in a file, and says where it is.
pub fn rewrite_page(run: &Path, names: Option<&Path>) -> Result<PathBuf> {
    draft::settle(run)?;
    let (contents, page) = (run.join(files::CONTENTS), run.join(files::PAGE));
    if !contents.exists() && run.join(files::RECIPE).exists() {
        return Err(Error::Unfinished(contents));
    }
    let report = read_report(&contents)?;
    let names = names.map(|path| read_names(path, report.model(), &report.sizes())).transpose()?;
    let names = names.unwrap_or_default();
    write_whole(&page, &mut |file| report.write_page(file, &names))?;
    Ok(page)
}

/// The names in a file, for the `model` of that id, whose classes have `sizes` neurons.
pub fn read_names(path: &Path, model: &str, sizes: &[usize]) -> Result<Names> {
    let names = Names::parse(&read_text(path, MAX_MEBIBYTES)?, model, sizes);
    names.map_err(|cause| Error::Report { path: path.into(), cause })
}

pub(crate) fn read_report(path: &Path) -> Result<Report> {
    let report = Report::from_json(&read_text(path, MAX_MEBIBYTES)?);
    report.map_err(|cause| Error::Report { path: path.into(), cause })
}
