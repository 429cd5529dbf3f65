//! A whole run: from a recipe and a data set to a folder of results.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use gsmax_core::Device;
use gsmax_data::{Dataset, Split};
use gsmax_report::{write_assignments, write_picture};
use serde::Serialize;

use crate::checkpoint::{Origin, fingerprint};
use crate::epochs::{Epochs, Event};
use crate::folder::{self, Existing, Folder};
use crate::journal::Journal;
use crate::resume::resume;
use crate::saver::Saver;
use crate::scoring::{self, Scoring};
use crate::study::Scored;
use crate::trainer::Trainer;
use crate::{Error, Recipe, Result, model_file, picture, report, supervised};

/// What to train, and where.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The settings.
    pub recipe: &'a Recipe,
    /// The device to train on.
    pub device: &'a Device,
    /// The folder for the results.
    pub out: &'a Path,
    /// What becomes of a run that is already there.
    pub existing: Existing,
    /// When the process started.
    pub started: Instant,
    /// Once this is set, training saves itself and ends with [`Error::Stopped`].
    pub stop: &'a AtomicBool,
}

/// The contents of `metrics.json`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// The hardware and the kernels.
    pub device: String,
    /// Over all the epochs, the first steps included; 0 if there were none.
    pub images_per_second: f64,
    /// From the start of the process.
    pub seconds_to_end_of_training: f64,
    /// Which items were scored: `test` or `held-out`.
    pub split: &'static str,
    /// The scores.
    #[serde(flatten)]
    pub scoring: Scoring,
    /// Where the picture of each neuron's best images is.
    #[serde(skip)]
    pub picture: PathBuf,
    /// Where the report is.
    #[serde(skip)]
    pub page: PathBuf,
}

impl Run<'_> {
    /// Trains on `data`, scores the result and writes the folder. Until the first epoch has
    /// succeeded, no file is changed.
    pub fn execute(self, data: Dataset, observer: &mut dyn FnMut(Event)) -> Result<Metrics> {
        let Self { device, out, existing, started, stop, .. } = self;
        let recipe = self.recipe.resolved(&data, device.location());
        let mut folder = Folder::new(out, existing, &recipe.to_toml())?;
        let (train, scored) = split(&recipe, data)?;
        let coarse_labels = train.coarse.labels().clone();
        let groups = recipe.groups(coarse_labels.names().len())?;
        let train = match recipe.is_supervised() {
            true => supervised::label_with_neurons(train, &groups)?,
            false => train.coarse,
        };
        let mut trainer = Trainer::new(device, &recipe, &train, groups)?;
        let origin = Origin { recipe: recipe.to_toml(), data: fingerprint(&train) };
        drop(train);
        folder.create()?;
        let journal = match existing {
            Existing::Resume => resume(&mut folder, &recipe, &origin, &mut trainer)?,
            _ => Journal::default(),
        };

        let mut epochs = Epochs {
            origin,
            journal,
            labels: coarse_labels.ids(),
            stop,
            would_replace: folder.holds_another_run()?,
            observer,
            alive: trainer.model().head.groups.width(),
        };
        let layout = trainer.model().network.layout().clone();
        Saver::during(&mut folder, &layout, |saver| epochs.train(&mut trainer, saver))?;
        let seconds_to_end_of_training = started.elapsed().as_secs_f64();
        (epochs.observer)(Event::Trained { seconds: seconds_to_end_of_training });

        let (mut model, evaluation) = trainer.finish(&scored.coarse)?;
        // The log may be missing, or an epoch behind the checkpoint that a resume started from.
        folder.update(folder::LOG, &epochs.journal.log())?;
        if let Some(tuning) = device.backend().tuning() {
            folder.complete(folder::TUNING, |file| file.write_all(tuning.as_bytes()))?;
        }
        let weights = model_file::encode(&model, &recipe, &scored.coarse)?;
        folder.complete(folder::MODEL, |file| file.write_all(&weights))?;

        let scoring = Scoring::new(&model.head, &evaluation, &scored, recipe.seed)?;
        epochs.report_alive(scoring.neurons_alive, scoring.neurons);
        let labels = scored.coarse.labels();
        let placements = scoring.placements(&model.head, &evaluation, labels)?;
        let assignments = scoring::assignments(&placements, labels);
        folder.complete(folder::ASSIGNMENTS, |file| write_assignments(file, assignments))?;
        let panels = picture::panels(&scoring.findings);
        folder.complete(folder::PICTURE, |file| {
            write_picture(file, scored.coarse.images(), &panels)
        })?;

        let metrics = Metrics {
            device: device.name(),
            images_per_second: epochs.journal.images_per_second(),
            seconds_to_end_of_training,
            split: if recipe.data.hold_out > 0 { "held-out" } else { "test" },
            scoring,
            picture: out.join(folder::PICTURE),
            page: out.join(folder::PAGE),
        };
        folder.complete_metrics(&metrics)?;
        let subject = Scored { model: &mut model, split: &scored, recipe: &recipe };
        report::complete(&mut folder, || {
            subject.report(&weights, &placements, &metrics, &epochs.journal)
        })?;
        Ok(metrics)
    }
}

/// The items to train on, and those to score.
fn split(recipe: &Recipe, data: Dataset) -> Result<(Split, Split)> {
    let Dataset { mut train, test, .. } = data;
    let scored = match recipe.data.hold_out {
        0 => test,
        count => train.hold_out(count).map_err(Error::about("data.hold_out"))?,
    };
    if let Some(limit) = recipe.data.limit {
        train.truncate(limit);
    }
    Ok((train, scored))
}
