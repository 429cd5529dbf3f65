//! What a run's page is drawn from.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use gsmax_data::{read_columns, read_text};
use gsmax_edits::Edits;
use gsmax_report::{Page, Report, Shown};

use crate::placed::MAX_MEBIBYTES;
use crate::{Error, Result, files};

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

/// A page that is ready to be written.
pub(crate) struct Drawing<'a> {
    report: &'a Report,
    shown: &'a Shown,
    cells: Vec<(String, Vec<String>)>,
    run_id: String,
}

impl<'a> Drawing<'a> {
    /// Takes the rest from the files in the folder `run`.
    pub fn new(run: &Path, report: &'a Report, shown: &'a Shown) -> Result<Self> {
        let path = run.join(files::ASSIGNMENTS);
        let cells = match shown.is_empty() {
            true => Ok(Vec::new()),
            false => report.cells_of(shown, &read_columns(&path, "item")?),
        };
        let cells = cells.map_err(|cause| Error::Report { path, cause })?;
        // The metrics have the run's speed, in which no two runs agree.
        let metrics = fs::read(run.join(files::METRICS)).unwrap_or_default();
        Ok(Self { report, shown, cells, run_id: format!("{:08x}", crc32fast::hash(&metrics)) })
    }

    pub fn write(&self, out: &mut dyn Write, edits: &Edits, folder: &Path) -> io::Result<()> {
        let Self { report, shown, cells, run_id } = self;
        report.write_page(out, Page { edits, run_id, folder, shown, cells })
    }
}
