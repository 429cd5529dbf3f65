//! The files of a finished run, of any kind.

use gsmax_data::{Images, Items, write_embeddings};
use gsmax_edits::{Assignments, Edits};
use gsmax_report::{Decisions, Panel, Report, Shown, Slices, write_contact_sheet};
use serde::Serialize;

use crate::page::Drawing;
use crate::{
    Epoch, Error, Folder, Model, ModelId, Placed, Result, Versioned, edits_of, files, read_report,
};

const METRICS_VERSION: u32 = 1;

/// What a run has to show.
pub struct Outcome<'a> {
    /// All that a prediction needs.
    pub model: Model,
    /// The epochs of its training, if it had any.
    pub epochs: &'a [Epoch],
    /// The device's choice of kernels, if it makes one.
    pub tuning: Option<String>,
    /// Where it put each item.
    pub placed: &'a Placed,
    /// The items, if they are the user's own.
    pub items: Option<&'a Items>,
    /// The edits that the run starts with.
    pub names: Edits,
    /// The columns of which its page is to have each item's value.
    pub shown: Shown,
    /// Where a classifier fails, and each item's slice.
    pub slices: Option<(&'a Slices, Vec<Option<u32>>)>,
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
        let shown = outcome.shown.clone();
        let (model, names) = self.write_outcome(outcome, &metrics)?;
        let stored = self.stored_report(&model)?;
        let is_new = stored.is_none();
        let report = stored.map_or_else(|| report(&model), Ok)?;
        let (drawing, home) =
            (Drawing::new(&self.working(), &report, &shown)?, self.home().to_owned());
        if is_new {
            // The page goes first, so that one from other contents never stays beside these.
            for name in [files::PAGE, files::LABEL_ERRORS] {
                std::fs::remove_file(self.path(name)).ok();
            }
        }
        self.complete(files::PAGE, &mut |file| drawing.write(file, &names, &home))?;
        self.complete(files::LABEL_ERRORS, &mut |file| {
            report.write_label_errors(file, &names, &Decisions::default())
        })?;
        if is_new {
            self.write(files::CONTENTS, report.to_json().as_bytes())?;
        }
        Ok(self.commit()?)
    }

    fn write_outcome(&mut self, outcome: Outcome, metrics: &str) -> Result<(ModelId, Edits)> {
        let Outcome {
            model,
            epochs,
            tuning,
            placed,
            items,
            names,
            slices,
            features,
            best_images,
            ..
        } = outcome;
        // The log may be missing, or an epoch behind the checkpoint that a resume started from.
        self.write_log(epochs)?;
        if let Some(tuning) = tuning {
            self.complete(files::TUNING, &mut |file| file.write_all(tuning.as_bytes()))?;
        }
        let bytes = self.read(files::MODEL)?.unwrap_or_else(|| model.encode());
        self.complete(files::MODEL, &mut |file| file.write_all(&bytes))?;
        // The model holds it now.
        std::fs::remove_file(self.path(files::WHITENING)).ok();
        let id = ModelId::of(&bytes);
        drop(bytes);
        // A repeat that ends in the very same model must not cost the user their edits.
        let kept = edits_of(self.home(), None, &id.0, names.layout().clone());
        let names = &kept.ok().filter(Edits::are_given).unwrap_or(names);
        self.complete(files::PLACEMENTS, &mut |file| file.write_all(&placed.encode()))?;
        if names.are_given() {
            let json = names.to_json(&id.0);
            self.complete(files::EDITS, &mut |file| file.write_all(json.as_bytes()))?;
        }
        if let Some((slices, _)) = slices {
            self.complete(files::SLICES, &mut |file| slices.write_csv(file))?;
        }
        let (row, slices) =
            (&|item| placed.row(item, &model.classes, names), slices.as_ref().map(|it| &it.1[..]));
        let groups = model.tree.cut(names.layout());
        let assignments = Assignments {
            items,
            groups: groups.as_ref(),
            slices,
            ..Assignments::new(placed.ids.len(), row, names)
        };
        self.complete(files::ASSIGNMENTS, &mut |file| assignments.write_csv(file))?;
        if let Some(items) = items.filter(|items| items.is_from_parquet()) {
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
        Ok((id, names.clone()))
    }

    fn stored_report(&self, model: &ModelId) -> Result<Option<Report>> {
        let report = self
            .path(files::CONTENTS)
            .exists()
            .then(|| read_report(&self.working()))
            .transpose()?;
        Ok(report.filter(|report| report.model() == model.0))
    }
}
