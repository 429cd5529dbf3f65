//! Gives a finished run new edits, and writes its page and its tables again.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use gsmax_data::{read_columns, read_text};
use gsmax_edits::{Assignments, Edits};
use gsmax_report::{Decisions, Holdings, Report, Shown};

use crate::page::Drawing;
use crate::placed::MAX_MEBIBYTES;
use crate::{Edit, Error, Placed, Result, draft, edits_of, files, read_report, write_whole};

/// Draws a run's page again. Any decisions that were typed into its `label_errors.csv` apply.
#[derive(Debug, Clone, Default)]
pub struct Redraw {
    names: Option<PathBuf>,
    edits: Vec<Edit>,
    shown: Shown,
}

/// What a [`Redraw`] did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Redrawn {
    /// The run's edits as they are now.
    pub edits: Edits,
    /// How many decisions were taken from `label_errors.csv`.
    pub decisions: usize,
    /// How many of the edits are about an item that the run does not have.
    pub stray_edits: usize,
    /// What the page holds and lacks.
    pub holdings: Holdings,
}

impl Redraw {
    /// A file of edits, which take the place of those that the run has.
    #[must_use]
    pub fn names(self, file: impl Into<PathBuf>) -> Self {
        Self { names: Some(file.into()), ..self }
    }

    /// One more edit.
    #[must_use]
    pub fn edit(mut self, edit: Edit) -> Self {
        self.edits.push(edit);
        self
    }

    /// Puts each item's values of these columns on this page. A later one has them only if it is asked to.
    #[must_use]
    pub fn show_columns(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    /// Does that to the run in this folder. If any edit cannot be made, no file changes.
    pub fn run(&self, run: impl AsRef<Path>) -> Result<Redrawn> {
        let run = run.as_ref();
        draft::settle(run)?;
        // Not every file system can lock a folder.
        let _lock = File::open(run).and_then(|file| file.lock().map(|()| file));
        let (report, table) = (read_report(run)?, run.join(files::LABEL_ERRORS));
        let (before, mut edits) = self.before_and_given(run, &report)?;
        let typed =
            Decisions(if table.exists() { read_columns(&table, "item")? } else { Vec::new() });
        let decisions = report
            .take_decisions(&typed, &before, &mut edits)
            .map_err(|cause| Error::Report { path: table.clone(), cause })?;
        self.edits.iter().try_for_each(|edit| edit.make(&mut edits, run, &report))?;
        let drawing = Drawing::new(run, &report, &self.shown)?;

        let mut stray_edits = Ok(0);
        if edits.are_given() {
            let was_named = run.join(files::EDITS).exists();
            // The first release's run has its items nowhere but in the table that is about to change.
            for (name, text) in
                [(files::CONTENTS, report.to_json()), (files::EDITS, edits.to_json(report.model()))]
            {
                write_whole(&run.join(name), &mut |file| file.write_all(text.as_bytes()))?;
            }
            stray_edits = rewrite_tables(run, &report, &edits, was_named);
        }
        write_whole(&run.join(files::PAGE), &mut |file| drawing.write(file, &edits, run))?;
        write_whole(&table, &mut |file| report.write_label_errors(file, &edits, &typed))?;
        let holdings = report.holdings(&self.shown);
        Ok(Redrawn { edits, decisions, stray_edits: stray_edits?, holdings })
    }

    /// The run's edits, and those to go on from.
    fn before_and_given(&self, run: &Path, report: &Report) -> Result<(Edits, Edits)> {
        let read = |file| edits_of(run, file, report.model(), report.layout());
        let Some(file) = self.names.as_deref() else {
            return read(None).map(|it| (it.clone(), it));
        };
        // A file of names is also the way to mend the run's own.
        let before = read(None).unwrap_or_else(|_| Edits::none(report.layout()));
        let mut given = read(Some(file))?;
        given.succeed(&before);
        Ok((before, given))
    }
}

/// Also counts the edits that are about none of the run's items.
fn rewrite_tables(run: &Path, report: &Report, names: &Edits, was_named: bool) -> Result<usize> {
    let [stored, csv, parquet] =
        [files::PLACEMENTS, files::ASSIGNMENTS, files::TYPED_ASSIGNMENTS].map(|it| run.join(it));
    if !csv.exists() && !parquet.exists() {
        return Ok(0);
    }
    let (classes, groups) = (&report.classes(), report.groups());
    let placed = Placed::open(run, classes, names)?;
    if !stored.exists() {
        write_whole(&stored, &mut |file| file.write_all(&placed.encode()))?;
    }
    let row = &|item| placed.row(item, classes, names);
    let table =
        Assignments { groups: groups.as_ref(), ..Assignments::new(placed.ids.len(), row, names) };
    if csv.exists() {
        let old = read_text(&csv, MAX_MEBIBYTES)?;
        write_whole(&csv, &mut |file| table.rewrite_csv(file, &old, was_named))?;
    }
    if parquet.exists() {
        write_whole(&parquet, &mut |file| table.rewrite_parquet(file, &parquet))?;
    }
    let mut stray: HashSet<_> = names.items().cloned().collect();
    for item in (0..placed.ids.len()).take_while(|_| names.items().next().is_some()) {
        placed.item(item).forms().iter().for_each(|it| _ = stray.remove(it));
    }
    Ok(stray.len())
}
