//! The training loop, and what it tells its caller on the way.

use std::time::{Duration, Instant};

use gsmax_analysis::Classes;
use gsmax_data::{Labelled, Labels};
use gsmax_observe::{Event, Observer};
use gsmax_run::Epoch;

use crate::checkpoint::{Checkpoint, Origin, Progress, State};
use crate::journal::Journal;
use crate::saver::Saver;
use crate::team::require_same;
use crate::trainer::Trainer;
use crate::{Error, Result};

/// How often the host waits for the device, to show progress and to look for a NaN or a stop.
const LOOK_EVERY: Duration = Duration::from_millis(200);
/// Living neurons are counted every so many epochs, on this many training items or fewer.
const CENSUS_EPOCHS: usize = 10;
const CENSUS_ITEMS: usize = 5000;
/// Each epoch is scored on so many items at most.
const WATCHED_ITEMS: usize = 1000;
/// A team must look up after the same steps, so it cannot go by the clock.
const TEAM_STRIDE: usize = 8;

/// What the loop needs besides the trainer.
pub(crate) struct Epochs<'a> {
    pub(crate) origin: Origin,
    pub(crate) journal: Journal,
    /// The coarse labels of the training set.
    pub(crate) labels: Vec<u32>,
    /// A sample of the scored items.
    watched: Labelled,
    pub(crate) observer: &'a dyn Observer,
    /// The fewest living neurons that the observer has heard of.
    pub(crate) alive: usize,
}

impl<'a> Epochs<'a> {
    pub(crate) fn new(
        origin: Origin,
        labels: Vec<u32>,
        scored: &Labelled,
        neurons: usize,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let items: Vec<_> =
            (0..scored.len()).step_by(scored.len().div_ceil(WATCHED_ITEMS)).collect();
        let (ids, names) = (scored.labels().ids(), scored.labels().names());
        let watched = Labels::new(items.iter().map(|&item| ids[item]).collect(), names.into())?;
        let watched = Labelled::new(scored.images().select(&items), watched)?;
        Ok(Self { origin, journal: Journal::default(), labels, watched, observer, alive: neurons })
    }

    /// Takes the steps that are left. With a saver, it saves after each epoch and before a stop.
    pub(crate) fn train(&mut self, trainer: &mut Trainer, saver: Option<&Saver>) -> Result<()> {
        let team = trainer.team();
        self.follow_leader(trainer, trainer.epoch())?;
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
            stride = match team.size() {
                1 => ((count as f64 * LOOK_EVERY.div_duration_f64(took)) as usize).max(1),
                _ => TEAM_STRIDE,
            };

            let is_cancelled = team.broadcast(vec![self.observer.is_cancelled().into()])? == [1];
            let is_stopping = is_cancelled && trainer.steps() < trainer.total_steps();
            if count == left && team.rank() == 0 {
                let accuracy = trainer.accuracy(&self.watched)?;
                let Epoch { epoch, loss, seconds, images_per_second, .. } =
                    self.journal.end_epoch(per_epoch, batch, trainer.rate(), accuracy);
                self.observer.on(Event::EpochEnded {
                    epoch,
                    loss,
                    accuracy,
                    seconds,
                    images_per_second,
                });
            }
            if let Some(saver) = saver.filter(|_| count == left || is_stopping) {
                saver.save(self.checkpoint(trainer)?);
            }
            if is_stopping {
                return Err(Error::Stopped { step: trainer.steps(), epoch: trainer.epoch() });
            }
        }
        if team.size() > 1 && trainer.steps() == trainer.total_steps() {
            let values = trainer.state()?.weights.values;
            require_same(team, "weights", crc32fast::hash(bytemuck::cast_slice(&values)))?;
        }
        Ok(())
    }

    /// Gives the whole team the leader's state, in which `epoch` has begun.
    fn follow_leader(&self, trainer: &mut Trainer, epoch: usize) -> Result<()> {
        let (team, layout) = (trainer.team(), &trainer.classifier().network.layout().clone());
        if team.size() == 1 {
            return Ok(());
        }
        let bytes = team.broadcast(self.checkpoint(trainer)?.encode(layout))?;
        let (Progress { steps, .. }, tensors) =
            Checkpoint::decode("the leader's state".as_ref(), &bytes)?;
        let epoch = epoch.max(steps.div_ceil(trainer.steps_per_epoch()));
        trainer.restore(steps, epoch, &State::read(&tensors, layout)?)
    }

    fn begin_epoch(&mut self, trainer: &mut Trainer) -> Result<()> {
        let finished = trainer.epoch();
        if finished > 0 && trainer.team().rank() == 0 && finished.is_multiple_of(CENSUS_EPOCHS) {
            self.census(trainer)?;
        }
        let started = Instant::now();
        match trainer.begin_epoch(finished + 1, self.observer) {
            Ok(true) => self.follow_leader(trainer, finished + 1)?,
            Err(Error::Device(gsmax_core::Error::Cancelled)) => {
                return Err(Error::Stopped { step: trainer.steps(), epoch: finished });
            }
            other => _ = other?,
        }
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
