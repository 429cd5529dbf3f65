//! A run's report, and the edits that a user saves from it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use gsmax_data::read_text;
use gsmax_report::{Assignments, Layout, Names, Report};

use crate::placed::MAX_MEBIBYTES;
use crate::{Error, Placed, Result, draft, files, write_whole};

const MAX_NAMES_MEBIBYTES: u64 = 64;

/// Writes the page of the run in this folder again, and says where it is. The edits in a file of
/// `names` take the place of those that the run has, in its tables too.
pub fn rewrite_page(run: &Path, names: Option<&Path>) -> Result<PathBuf> {
    draft::settle(run)?;
    // Not every file system can lock a folder.
    let _lock = File::open(run).and_then(|file| file.lock().map(|()| file));
    let (report, page, edits) = (read_report(run)?, run.join(files::PAGE), run.join(files::EDITS));
    let (was_named, names) =
        (edits.exists(), names_of(run, names, report.model(), report.layout())?);
    let mut tables = Ok(());
    if let Some(json) = names.to_json(report.model()) {
        // The first release's run has its items nowhere but in the table that is about to change.
        write_whole(&run.join(files::CONTENTS), &mut |file| {
            file.write_all(report.to_json().as_bytes())
        })?;
        write_whole(&edits, &mut |file| file.write_all(json.as_bytes()))?;
        tables = rewrite_tables(run, &report.classes(), &names, was_named);
    }
    write_whole(&page, &mut |file| report.write_page(file, &names, run))?;
    write_whole(&run.join(files::LABEL_ERRORS), &mut |file| {
        report.write_label_errors(file, &names)
    })?;
    tables.map(|()| page)
}

fn rewrite_tables(run: &Path, classes: &[String], names: &Names, was_named: bool) -> Result<()> {
    let [stored, csv, parquet] =
        [files::PLACEMENTS, files::ASSIGNMENTS, files::TYPED_ASSIGNMENTS].map(|it| run.join(it));
    if !csv.exists() && !parquet.exists() {
        return Ok(());
    }
    let placed = Placed::open(run, classes, names)?;
    if !stored.exists() {
        write_whole(&stored, &mut |file| file.write_all(&placed.encode()))?;
    }
    let row = &|item| placed.row(item, classes, names);
    let table = Assignments { len: placed.ids.len(), row, items: None, slices: None, names };
    if csv.exists() {
        let old = read_text(&csv, MAX_MEBIBYTES)?;
        write_whole(&csv, &mut |file| table.rewrite_csv(file, &old, was_named))?;
    }
    if parquet.exists() {
        write_whole(&parquet, &mut |file| table.rewrite_parquet(file, &parquet))?;
    }
    Ok(())
}

/// The edits in a `given` file, or else those that the run keeps, for its `model` of this id.
pub fn names_of(run: &Path, given: Option<&Path>, model: &str, layout: Layout) -> Result<Names> {
    let kept = run.join(files::EDITS);
    match given.or(kept.exists().then_some(&kept)) {
        Some(path) => read_names(path, model, layout),
        None => Ok(Names::none(layout)),
    }
}

/// The edits in a file, for the `model` of this id.
pub fn read_names(path: &Path, model: &str, layout: Layout) -> Result<Names> {
    let names = Names::parse(&read_text(path, MAX_NAMES_MEBIBYTES)?, Some(model), layout);
    names.map_err(|cause| Error::Report { path: path.into(), cause })
}

/// The report of the run in this folder.
pub fn read_report(run: &Path) -> Result<Report> {
    let path = run.join(files::CONTENTS);
    if !path.exists() && run.join(files::RECIPE).exists() {
        return Err(Error::Unfinished(path));
    }
    let table = || fs::read_to_string(run.join(files::ASSIGNMENTS)).ok();
    Report::from_json(&read_text(&path, MAX_MEBIBYTES)?, table)
        .map_err(|cause| Error::Report { path, cause })
}
