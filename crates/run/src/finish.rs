//! The files of a finished run, of any kind.

use gsmax_data::{Images, write_embeddings};
use gsmax_report::{Assignments, Names, Panel, Report, write_contact_sheet};
use serde::Serialize;

use crate::page::read_report;
use crate::{Epoch, Error, Folder, Model, ModelId, Result, Versioned, files, write_whole};

const METRICS_VERSION: u32 = 1;

/// What a run has to show.
pub struct Outcome<'a> {
    /// All that a prediction needs.
    pub model: Model,
    /// The epochs of its training, if it had any.
    pub epochs: &'a [Epoch],
    /// The device's choice of kernels, if it makes one.
    pub tuning: Option<String>,
    /// A row for each item.
    pub assignments: Assignments<'a>,
    /// The features of those rows and their width, if they are worth keeping.
    pub features: Option<(&'a [f32], usize)>,
    /// Images, and a panel of the best ones for each class.
    pub best_images: Option<(&'a Images, Vec<Panel>)>,
}

impl Folder {
    /// Writes whatever the run still lacks, and then puts it in the place of any earlier one.
    /// `report` is called only if the run has none for its model.
    pub fn finish<E: From<Error>>(
        mut self,
        outcome: Outcome,
        metrics: &impl Serialize,
        report: impl FnOnce(&ModelId) -> Result<Report, E>,
    ) -> Result<(), E> {
        let metrics = Versioned { version: METRICS_VERSION, contents: metrics };
        let metrics = serde_json::to_string_pretty(&metrics).expect("metrics are plain data");
        let model = self.write_outcome(outcome, &metrics)?;
        let report = match self.stored_report(&model)? {
            Some(stored) => stored,
            None => self.write_report(report(&model)?)?,
        };
        self.complete(files::PAGE, &mut |file| report.write_page(file, &Names::default()))?;
        Ok(self.commit()?)
    }

    fn write_outcome(&mut self, outcome: Outcome, metrics: &str) -> Result<ModelId> {
        let Outcome { model, epochs, tuning, assignments, features, best_images } = outcome;
        // The log may be missing, or an epoch behind the checkpoint that a resume started from.
        self.write_log(epochs)?;
        if let Some(tuning) = tuning {
            self.complete(files::TUNING, &mut |file| file.write_all(tuning.as_bytes()))?;
        }
        let bytes = self.read(files::MODEL)?.unwrap_or_else(|| model.encode());
        self.complete(files::MODEL, &mut |file| file.write_all(&bytes))?;
        // The model holds it now.
        std::fs::remove_file(self.path(files::WHITENING)).ok();
        self.complete(files::ASSIGNMENTS, &mut |file| assignments.write_csv(file))?;
        if let Some(items) = assignments.items.filter(|items| items.is_from_parquet()) {
            self.complete(files::TYPED_ASSIGNMENTS, &mut |file| {
                assignments.write_parquet(file, items)
            })?;
        }
        if let Some((values, width)) = features {
            self.complete(files::FEATURES, &mut |file| write_embeddings(file, values, width))?;
        }
        if let Some((images, panels)) = best_images {
            self.complete(files::BEST_IMAGES, &mut |file| {
                write_contact_sheet(file, images, &panels)
            })?;
        }
        self.complete(files::METRICS, &mut |file| writeln!(file, "{metrics}"))?;
        Ok(ModelId::of(&bytes))
    }

    fn stored_report(&self, model: &ModelId) -> Result<Option<Report>> {
        let path = self.path(files::CONTENTS);
        let report = path.exists().then(|| read_report(&path)).transpose()?;
        Ok(report.filter(|report| report.model() == model.0))
    }

    /// The page goes first, so that one from other contents never stays beside these.
    fn write_report(&mut self, report: Report) -> Result<Report> {
        write_whole(&self.path(files::PAGE), &mut |file| {
            report.write_page(file, &Names::default())
        })?;
        self.write(files::CONTENTS, report.to_json().as_bytes())?;
        Ok(report)
    }
}
