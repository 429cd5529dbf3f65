//! Training in a folder, which keeps its checkpoints and its results.

use std::path::Path;
use std::time::Instant;

use gsmax_core::Device;
use gsmax_data::Dataset;
use gsmax_observe::{Event, Observer};
use gsmax_run::{Existing, Fingerprints, Folder};

use crate::checkpoint::fingerprint;
use crate::fit::Prepared;
use crate::outputs::Outputs;
use crate::resume::resume;
use crate::saver::Saver;
use crate::{Fitted, Metrics, Recipe, Result, Scoring};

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
    pub fn execute(self, data: Dataset, observer: &dyn Observer) -> Result<(Fitted, Metrics)> {
        let Self { device, out, existing, started, .. } = self;
        let recipe = &self.recipe.resolved(&data, device);
        let mut folder = Folder::claim(out, existing, &recipe.to_toml())?;
        let Prepared { mut trainer, mut epochs, scored } =
            Prepared::new(recipe, device, data, observer)?;
        let data =
            Fingerprints { training: epochs.origin.data, scored: fingerprint(&scored.coarse) };
        if existing == Existing::Resume {
            epochs.journal = resume(&mut folder, recipe, data, &mut trainer)?;
        }

        let layout = trainer.classifier().network.layout().clone();
        Saver::during(&mut folder, &layout, |saver| epochs.train(&mut trainer, Some(saver)))?;
        let seconds = started.elapsed().as_secs_f64();
        observer.on(Event::TrainingEnded { seconds });

        let (classifier, evaluation) = trainer.finish(&scored.coarse)?;
        let scoring = Scoring::new(&classifier.head, &evaluation, &scored, recipe.seed)?;
        epochs.report_alive(scoring.neurons_alive, scoring.neurons);
        let metrics = Metrics {
            device: device.name(),
            images_per_second: epochs.journal.images_per_second(),
            seconds_to_end_of_training: seconds,
            split: if recipe.data.hold_out > 0 { "held-out" } else { "test" },
            scoring,
        };
        let mut fitted = Fitted { classifier, epochs: epochs.journal.epochs };
        let outputs =
            Outputs { recipe, scored: &scored, evaluation: &evaluation, metrics: &metrics, data };
        outputs.write(folder, &mut fitted)?;
        Ok((fitted, metrics))
    }
}
