//! The files of a finished search.

use gsmax_analysis::{Placement, Subclasses};
use gsmax_data::input::write_embeddings;
use gsmax_data::{Labels, Watcher};
use gsmax_report::{Study, write_assignments};
use gsmax_train::folder::{self, Folder};
use gsmax_train::{Error, Journal, Result, report};

use crate::encoder::Encoder;
use crate::items::Item;
use crate::model::Model;
use crate::study::Searched;
use crate::{Findings, scratch};

pub(crate) struct Outputs<'a> {
    pub title: String,
    pub seed: u64,
    pub model: Model,
    pub findings: &'a Findings,
    /// All the items with their features, and the placements of those without a label.
    pub items: &'a [Item],
    pub all_features: &'a [f32],
    pub unlabelled: &'a [Placement],
    /// The items with a label, and what goes with them.
    pub searched: &'a [&'a Item],
    pub labels: &'a Labels,
    pub features: &'a [f32],
    pub found: &'a Subclasses,
}

impl Outputs<'_> {
    pub fn write(mut self, folder: &mut Folder, watcher: &dyn Watcher) -> Result<()> {
        let (model, filters) = self.model.encode(&folder.path(scratch::FOLDER))?;
        folder.write(folder::MODEL, &model)?;
        let log = match self.model.encoder {
            Encoder::Trained(_) => folder.read(&format!("{}/{}", scratch::FOLDER, folder::LOG))?,
            _ => None,
        };
        let log = log.unwrap_or_default();
        folder.write(folder::LOG, &log)?;
        let mut placements = [self.unlabelled.iter(), self.found.placements.iter()];
        let assignments = self.items.iter().filter_map(|item| {
            Some(item.assignment(
                placements[usize::from(item.label.is_some())].next()?,
                &self.model.classes,
            ))
        });
        folder.complete(folder::ASSIGNMENTS, |file| write_assignments(file, assignments))?;
        if !matches!(self.model.encoder, Encoder::Given) {
            let width = self.found.layer.width();
            folder.complete(folder::FEATURES, |file| {
                write_embeddings(file, self.all_features, width)
            })?;
        }
        folder.complete_metrics(self.findings)?;

        watcher.note("writing the report");
        let journal = Journal::from_log(&log).map_err(Error::about(folder::LOG))?;
        let doubts = self.findings.classes.iter().enumerate();
        let Self { searched: items, features, found, .. } = self;
        let study = Study {
            title: self.title.clone(),
            items: "item",
            model: report::model_id(&model),
            labels: self.labels,
            groups: found.layer.groups(),
            placements: &found.placements,
            fine: items.iter().map(|item| item.truth.as_deref()).collect(),
            scores: self.findings.scores(),
            stability: &found.stability,
            doubts: doubts
                .filter_map(|(at, class)| Some((at, class.warning()?.to_string())))
                .collect(),
            warnings: self.warnings(),
            epochs: journal.curves(),
            filters,
            seed: self.seed,
        };
        let encoder = &mut self.model.encoder;
        report::complete(folder, || {
            study.report(&mut Searched { encoder, layer: &found.layer, items, features, watcher })
        })
    }

    fn warnings(&self) -> Vec<String> {
        let Findings { skipped, unlabelled, .. } = *self.findings;
        let skipped = (skipped > 0)
            .then(|| format!("Images that could not be read, and were skipped: {skipped}."));
        let unlabelled = (unlabelled > 0).then(|| {
            format!(
                "Items without a label, which are in assignments.csv but not here: {unlabelled}."
            )
        });
        skipped.into_iter().chain(unlabelled).collect()
    }
}
