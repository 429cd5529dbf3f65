//! The training loop, and what it tells its caller on the way.

use std::time::{Duration, Instant};

use gsmax_analysis::Classes;
use gsmax_observe::{Event, Observer};
use gsmax_run::Epoch;

use crate::checkpoint::{Checkpoint, Origin, Progress};
use crate::journal::Journal;
use crate::saver::Saver;
use crate::trainer::Trainer;
use crate::{Error, Result};

/// How often the host waits for the device, to show progress and to look for a NaN or a stop.
const LOOK_EVERY: Duration = Duration::from_millis(200);
/// Living neurons are counted every so many epochs, on this many training items or fewer.
const CENSUS_EPOCHS: usize = 10;
const CENSUS_ITEMS: usize = 5000;

/// What the loop needs besides the trainer.
pub(crate) struct Epochs<'a> {
    pub(crate) origin: Origin,
    pub(crate) journal: Journal,
    /// The coarse labels of the training set.
    pub(crate) labels: Vec<u32>,
    pub(crate) observer: &'a dyn Observer,
    /// The fewest living neurons that the observer has heard of.
    pub(crate) alive: usize,
}

impl Epochs<'_> {
    /// Takes the steps that are left. With a saver, it saves after each epoch and before a stop.
    pub(crate) fn train(&mut self, trainer: &mut Trainer, saver: Option<&Saver>) -> Result<()> {
        let (per_epoch, batch) = (trainer.steps_per_epoch(), trainer.batch());
        self.observer.on(Event::TrainingStarted {
            device: &trainer.classifier().device.name(),
            parameters: trainer.classifier().network.layout().count(),
            epochs: trainer.total_steps() / per_epoch,
            images: (trainer.total_steps() * batch) as u64,
            images_done: (trainer.steps() * batch) as u64,
        });
        let mut stride = 1;
        while trainer.steps() < trainer.total_steps() && !saver.is_some_and(Saver::has_failed) {
            let left = per_epoch - trainer.steps() % per_epoch;
            if left == per_epoch {
                self.begin_epoch(trainer)?;
            }
            let count = left.min(stride);
            let took = self.take_steps(trainer, count)?;
            stride = ((count as f64 * LOOK_EVERY.div_duration_f64(took)) as usize).max(1);

            let is_stopping =
                self.observer.is_cancelled() && trainer.steps() < trainer.total_steps();
            if count == left {
                let Epoch { epoch, loss, seconds, images_per_second, .. } =
                    self.journal.end_epoch(per_epoch, batch, trainer.rate());
                self.observer.on(Event::EpochEnded { epoch, loss, seconds, images_per_second });
            }
            if let Some(saver) = saver.filter(|_| count == left || is_stopping) {
                saver.save(self.checkpoint(trainer)?);
            }
            if is_stopping {
                return Err(Error::Stopped { step: trainer.steps(), epoch: trainer.epoch() });
            }
        }
        Ok(())
    }

    fn begin_epoch(&mut self, trainer: &mut Trainer) -> Result<()> {
        let finished = trainer.epoch();
        if finished > 0 && finished.is_multiple_of(CENSUS_EPOCHS) {
            self.census(trainer)?;
        }
        let started = Instant::now();
        trainer.begin_epoch(finished + 1)?;
        self.journal.add_steps(&[], started.elapsed().as_secs_f64());
        Ok(())
    }

    fn take_steps(&mut self, trainer: &mut Trainer, count: usize) -> Result<Duration> {
        let started = Instant::now();
        let losses = trainer.take_steps(count)?;
        let took = started.elapsed();
        self.journal.add_steps(&losses, took.as_secs_f64());
        self.observer.on(Event::Stepped {
            epoch: trainer.epoch(),
            images: (count * trainer.batch()) as u64,
            loss: losses.into_iter().map(f64::from).sum::<f64>() / count as f64,
        });
        Ok(took)
    }

    fn checkpoint(&self, trainer: &Trainer) -> Result<Checkpoint> {
        let progress = Progress {
            origin: self.origin.clone(),
            steps: trainer.steps(),
            journal: self.journal.clone(),
            tuning: trainer.classifier().device.backend().tuning(),
        };
        Ok(Checkpoint { progress, state: trainer.state()? })
    }

    fn census(&mut self, trainer: &mut Trainer) -> Result<()> {
        let labels = &self.labels[..self.labels.len().min(CENSUS_ITEMS)];
        let evaluation = trainer.evaluate_training_items(labels.len())?;
        let head = &trainer.classifier().head;
        let classes = Classes::new(&head.groups, labels, &evaluation.predicted)?;
        let alive = classes.strongest(&evaluation.logits(head)?)?.alive();
        self.report_alive(alive, head.groups.width());
        Ok(())
    }

    pub(crate) fn report_alive(&mut self, alive: usize, neurons: usize) {
        if alive < self.alive {
            self.alive = alive;
            self.observer.on(Event::NeuronsDied { alive, neurons });
        }
    }
}
