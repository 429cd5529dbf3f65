//! Training in a folder, which keeps its checkpoints and its results.

use std::path::Path;
use std::time::Instant;

use gsmax_core::Device;
use gsmax_observe::{Event, Observer};
use gsmax_run::files::{CHECKPOINT, MODEL};
use gsmax_run::{Existing, Fingerprints, Folder};

use crate::data::fingerprint;
use crate::fit::Prepared;
use crate::outputs::Outputs;
use crate::resume::resume;
use crate::saver::Saver;
use crate::setup::Setup;
use crate::{Data, Fitted, Metrics, Recipe, Result, Scoring, Team, kept};

/// What to train, and where.
#[derive(Debug, Clone, Copy)]
pub struct Run<'a> {
    /// The settings.
    pub recipe: &'a Recipe,
    /// The device to train on.
    pub device: &'a Device,
    /// The folder for the results.
    pub out: &'a Path,
    /// What becomes of a run that is already there.
    pub existing: Existing,
    /// The moment from which its time is counted.
    pub started: Instant,
}

impl Run<'_> {
    /// Trains on `data`, scores the result and writes the folder. If the observer cancels it, it
    /// saves itself and ends with [`Error::Stopped`](crate::Error::Stopped).
    pub fn execute(
        self,
        data: impl Into<Data>,
        observer: &dyn Observer,
    ) -> Result<(Fitted, Metrics)> {
        self.lead(&(), data.into(), observer)
    }

    /// As [`execute`](Self::execute), in the first process of a `team` whose others [assist](crate::assist).
    pub fn lead(
        self,
        team: &dyn Team,
        data: Data,
        observer: &dyn Observer,
    ) -> Result<(Fitted, Metrics)> {
        let Self { recipe, device, out, existing, started } = self;
        let resumes = existing == Existing::Resume;
        let recipe =
            &if resumes { recipe.resuming(out) } else { recipe.clone() }.resolved(&data, device);
        let mut folder = Folder::claim(out, existing, &recipe.to_toml())?;
        recipe.of_leader(team)?;
        let has_begun = resumes && [CHECKPOINT, MODEL].iter().any(|it| folder.path(it).exists());
        let preprocessing = if has_begun { kept::read(&folder, recipe)? } else { None };
        let must_keep = recipe.data.whitening.is_some() && preprocessing.is_none();
        let setup = Setup { recipe, device, design: None, preprocessing, observer };
        let Prepared { mut trainer, mut epochs, scored, split } = Prepared::new(setup, data, team)?;
        let data =
            Fingerprints { training: epochs.origin.data, scored: fingerprint(&scored.coarse) };
        if resumes {
            epochs.journal = resume(&mut folder, recipe, data, &mut trainer)?;
        }

        let layout = trainer.classifier().network.layout().clone();
        let whitening = must_keep.then(|| kept::encode(&trainer.classifier().preprocessing));
        Saver::during(&mut folder, &layout, whitening, |saver| {
            epochs.train(&mut trainer, Some(saver))
        })?;
        let seconds = started.elapsed().as_secs_f64();
        observer.on(Event::TrainingEnded { seconds });

        let (classifier, evaluation) = trainer.finish(&scored.coarse)?;
        let scoring = Scoring::new(&classifier.head, &evaluation, &scored, recipe.seed)?;
        epochs.report_alive(scoring.neurons_alive, scoring.neurons);
        let metrics = Metrics {
            device: device.name(),
            images_per_second: epochs.journal.images_per_second(),
            seconds_to_end_of_training: seconds,
            split,
            scoring,
        };
        let mut fitted = Fitted { classifier, epochs: epochs.journal.epochs };
        let outputs =
            Outputs { recipe, scored: &scored, evaluation: &evaluation, metrics: &metrics, data };
        outputs.write(folder, &mut fitted)?;
        Ok((fitted, metrics))
    }
}
