//! Queues the steps of a training, and keeps their state.

use gsmax_autograd::Sgd;
use gsmax_core::backend::Recording;
use gsmax_core::{DType, Groups};
use gsmax_data::Labelled;
use gsmax_encode::{Classifier, Evaluation};
use gsmax_nn::Weights;
use gsmax_observe::Observer;

use crate::batches::Batches;
use crate::checkpoint::State;
use crate::data::Training;
use crate::error::require;
use crate::finer::FinerHeads;
use crate::neighbours::Neighbours;
use crate::restart::restart;
use crate::setup::Setup;
use crate::step::{Step, Stream};
use crate::{Error, Recipe, Result, Team};

/// The rates and the losses take four bytes a step each.
const MAX_STEPS: usize = 1 << 26;

/// It is given one label for each image, so it cannot learn from the fine ones by accident.
pub(crate) struct Trainer<'a> {
    // Declared first, so that it is dropped before the buffers that it uses.
    launch: Launch,
    step: Step<'a>,
    /// Steps queued so far.
    queued: usize,
    rates: Vec<f32>,
}

/// How the next step reaches the device.
enum Launch {
    /// Op by op, which tunes the kernels, once its memory is planned.
    Cold,
    /// Op by op, unless the device can record it.
    Warm,
    Recorded(Box<dyn Recording>),
}

impl<'a> Trainer<'a> {
    /// `groups` are the neurons of each coarse class. The labels of `data` are those classes or,
    /// for the supervised head, neurons.
    pub(crate) fn new(
        setup: Setup,
        data: Training,
        groups: Groups,
        team: &'a dyn Team,
    ) -> Result<Self> {
        let Setup { recipe, device, .. } = setup;
        let Recipe { seed, epochs, augment, optimiser, .. } = *recipe;
        let ([height, width, _], labels) = (data.shape(), data.labels().ids());
        require!(
            augment.shift < height.min(width),
            "augment.shift",
            "{} is too far for images of {height}×{width} pixels",
            augment.shift
        );
        let (size, rank) = (team.size(), team.rank());
        let rows = recipe.batch.min(labels.len()) / size;
        require!(
            size == 1 || rows >= 2,
            "batch",
            "it leaves fewer than 2 items for each of {size} processes"
        );
        let steps = epochs * (labels.len() / (rows * size));
        require!(
            steps <= MAX_STEPS,
            "epochs",
            "{epochs} epochs are {steps} steps; the limit is {MAX_STEPS}"
        );
        let rates = recipe.schedule.rates(optimiser.rate, steps);

        let neighbours =
            Neighbours::new(device, recipe, Stream::Neighbours.of(seed), &groups, labels)?;
        let classifier = setup.classifier(&data, groups, rows * size)?;
        let own = rank * rows..(rank + 1) * rows;
        let dropout = Stream::Dropout.of(seed);
        let batches =
            Batches::new(&classifier, data, augment, Stream::Batches.of(seed), own, steps)?;
        let step = Step {
            batches,
            finer: FinerHeads::new(&classifier, Stream::FinerHeads.of(seed))?,
            classifier,
            neighbours,
            team,
            // The leader keeps the masks of a process on its own.
            dropout: if rank == 0 { dropout } else { dropout.fork(u64::MAX - rank as u64) },
            sgd: Sgd {
                momentum: optimiser.momentum as f32,
                nesterov: optimiser.nesterov,
                weight_decay: optimiser.weight_decay as f32,
            },
            rates: device.upload(&rates)?,
            history: device.allocate(DType::F32, steps)?,
            counter: device.upload(&[0u32])?,
        };
        Ok(Self { launch: Launch::Cold, step, queued: 0, rates })
    }

    pub(crate) fn team(&self) -> &'a dyn Team {
        self.step.team
    }

    pub(crate) fn classifier(&self) -> &Classifier {
        &self.step.classifier
    }

    pub(crate) fn batch(&self) -> usize {
        self.classifier().settings.batch
    }

    /// The items that do not fill a last batch sit the epoch out.
    pub(crate) fn steps_per_epoch(&self) -> usize {
        self.step.batches.len() / self.batch()
    }

    /// The number of steps so far.
    pub(crate) fn steps(&self) -> usize {
        self.queued
    }

    /// The number of steps in the whole run.
    pub(crate) fn total_steps(&self) -> usize {
        self.rates.len()
    }

    /// The epoch of the latest step, from 1.
    pub(crate) fn epoch(&self) -> usize {
        self.queued.div_ceil(self.steps_per_epoch())
    }

    /// A copy of all that has changed since the start. The weights in it are finite.
    pub(crate) fn state(&self) -> Result<State> {
        let Classifier { device, parameters, .. } = self.classifier();
        let weights = Weights::download(device, parameters)?;
        if !weights.is_finite() {
            return Err(self.diverged("a weight is not finite".into(), self.queued));
        }
        let neighbours = self.step.neighbours.as_ref().map(|term| term.download(device));
        let velocity = device.download(parameters.velocity())?;
        let finer = self.step.finer.download(device)?;
        Ok(State { weights, velocity, neighbours: neighbours.transpose()?, finer })
    }

    /// Jumps to the [`state`](Self::state) after so many steps, in which `epoch` has begun.
    pub(crate) fn restore(&mut self, steps: usize, epoch: usize, state: &State) -> Result<()> {
        require!(
            steps <= self.total_steps(),
            "epochs",
            "step {steps} lies past the end of the run"
        );
        self.queued = steps;
        let Step {
            classifier: Classifier { device, parameters, .. },
            neighbours,
            finer,
            counter,
            ..
        } = &mut self.step;
        state.weights.upload(device, parameters)?;
        parameters.set_velocity(device, &state.velocity)?;
        finer.restore(device, &state.finer)?;
        if let Some((term, stored)) = neighbours.as_mut().zip(state.neighbours.as_ref()) {
            term.restore(device, stored, epoch)?;
        }
        Ok(device.write(&[steps as u32], counter.view_mut())?)
    }

    /// Jumps to the end of the run.
    pub(crate) fn restore_finished(&mut self, weights: &Weights) -> Result<()> {
        self.queued = self.total_steps();
        let Classifier { device, parameters, .. } = &mut self.step.classifier;
        Ok(weights.upload(device, parameters)?)
    }

    /// The learning rate of the latest step.
    pub(crate) fn rate(&self) -> f32 {
        self.rates[self.queued - 1]
    }

    /// Readies an epoch, counted from 1. Says whether that has changed the [state](Self::state),
    /// which only a team's leader then has.
    pub(crate) fn begin_epoch(&mut self, epoch: usize, observer: &dyn Observer) -> Result<bool> {
        let Some(term) = self.step.neighbours.as_ref().filter(|it| it.renews_before(epoch)) else {
            return Ok(false);
        };
        if term.first_epoch() == epoch {
            // The term's weight is about to change, and a recording holds the old one.
            self.launch = Launch::Cold;
        }
        if self.team().rank() == 0 {
            let evaluation = self.evaluate_training_items(self.step.batches.len())?;
            let (Step { classifier, neighbours, .. }, features) =
                (&mut self.step, evaluation.features()?);
            let term = neighbours.as_mut().expect("it was there above");
            let search = || restart(classifier, features, &term.labels, term.seed(epoch), observer);
            let parts = term.searches_before(epoch).then(search).transpose()?;
            term.renew(&classifier.device, features, parts.as_deref(), epoch)?;
        }
        Ok(true)
    }

    /// Queues one step, without waiting for it.
    pub(crate) fn queue_step(&mut self) -> Result<()> {
        let device = &self.classifier().device.clone();
        self.step.batches.fetch(&self.step.classifier, self.queued)?;
        // A team's sums pass through the host, so its steps can be neither planned nor recorded.
        match self.launch {
            Launch::Cold if self.team().size() == 1 => {
                // SAFETY: a step only runs ops, and drops all that it allocates.
                unsafe { device.reserve_for(|device| self.step.run(device))? };
            }
            Launch::Warm if self.team().size() == 1 => {
                let recording = device.record(&mut || self.step.run(device))?;
                self.launch = recording.map_or(Launch::Warm, Launch::Recorded);
            }
            _ => {}
        }
        if let Launch::Recorded(recording) = &self.launch {
            // SAFETY: the buffers that outlast a step belong to `self.step`, which never replaces
            // one, and `Step::run` drops all that it allocates.
            unsafe { device.replay(&**recording)? };
        } else {
            self.step.run(device)?;
            self.launch = Launch::Warm;
        }
        self.queued += 1;
        Ok(())
    }

    /// Takes `count` steps and waits for their losses, which are finite.
    pub(crate) fn take_steps(&mut self, count: usize) -> Result<Vec<f32>> {
        let first = self.queued;
        for _ in 0..count {
            self.queue_step()?;
        }
        let history = self.step.history.view().slice(first..self.queued);
        let losses: Vec<f32> = self.classifier().device.download(history)?;
        match losses.iter().position(|loss| !loss.is_finite()) {
            None => Ok(losses),
            Some(at) => Err(self.diverged(format!("the loss is {}", losses[at]), first + at + 1)),
        }
    }

    /// Evaluates the first `items` of the training set.
    pub(crate) fn evaluate_training_items(&mut self, items: usize) -> Result<Evaluation> {
        let evaluation = self.step.batches.evaluate(&mut self.step.classifier, items)?;
        self.require_finite(evaluation)
    }

    /// The share of `data` whose class the network now predicts.
    pub(crate) fn accuracy(&mut self, data: &Labelled) -> Result<f64> {
        let predicted = self.step.classifier.evaluate_unflipped(data.images())?.predicted;
        let right = predicted.iter().zip(data.labels().ids()).filter(|(one, other)| one == other);
        Ok(right.count() as f64 / data.len() as f64)
    }

    /// Ends the training and evaluates the result on `data`.
    pub(crate) fn finish(mut self, data: &Labelled) -> Result<(Classifier, Evaluation)> {
        self.launch = Launch::Cold;
        let evaluation = self.step.classifier.evaluate(data.images())?;
        let evaluation = self.require_finite(evaluation)?;
        Ok((self.step.classifier, evaluation))
    }

    fn require_finite(&self, evaluation: Evaluation) -> Result<Evaluation> {
        match evaluation.is_finite() {
            true => Ok(evaluation),
            false => Err(self.diverged("the network's output is not finite".into(), self.queued)),
        }
    }

    fn diverged(&self, what: String, step: usize) -> Error {
        Error::Diverged { what, step, epoch: step.div_ceil(self.steps_per_epoch()) }
    }
}
