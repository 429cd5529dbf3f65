//! Sets a classifier up for training and queues its steps.

use gsmax_autograd::{Parameters, Sgd};
use gsmax_core::backend::Recording;
use gsmax_core::{DType, Device, Groups};
use gsmax_data::Labelled;
use gsmax_encode::{Classifier, ClassifierSettings, Evaluation, Feed, Preprocessing};
use gsmax_nn::{Head, Weights};

use crate::checkpoint::State;
use crate::error::require;
use crate::neighbours::Neighbours;
use crate::step::{Step, Stream};
use crate::{Error, Fault, Recipe, Result};

/// The rates and the losses take four bytes a step each.
const MAX_STEPS: usize = 1 << 26;

/// It is given one label for each image, so it cannot learn from the fine ones by accident.
pub(crate) struct Trainer {
    // Declared first, so that it is dropped before the buffers that it uses.
    launch: Launch,
    step: Step,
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

impl Trainer {
    /// `groups` are the neurons of each coarse class. The labels of `data` are those classes or,
    /// for the supervised head, neurons.
    pub(crate) fn new(
        device: &Device,
        recipe: &Recipe,
        data: &Labelled,
        groups: Groups,
    ) -> Result<Self> {
        let Recipe { seed, epochs, augment, optimiser, .. } = *recipe;
        let image @ [height, width, _] = data.images().shape();
        require!(
            augment.shift < height.min(width),
            "augment.shift",
            "{} is too far for images of {height}×{width} pixels",
            augment.shift
        );
        let batch = recipe.batch.min(data.len());
        let steps = epochs * (data.len() / batch);
        require!(
            steps <= MAX_STEPS,
            "epochs",
            "{epochs} epochs are {steps} steps; the limit is {MAX_STEPS}"
        );
        let rates = recipe.schedule.rates(optimiser.rate, steps);

        let network = recipe.network(image, groups.width())?;
        let dtype = recipe.precision.dtype(device);
        let values = network.initial_values(Stream::Weights.of(seed));
        let parameters = Parameters::new(device, network.layout(), &values, dtype)?;
        let neighbours = recipe.head.neighbours.filter(|term| term.weight > 0.0).map(|term| {
            Neighbours::new(device, term, Stream::Neighbours.of(seed), &groups, data.labels().ids())
        });
        let preprocessing = Preprocessing::fit(data.images(), recipe.data.whitening);
        let preprocessing = preprocessing.map_err(Fault::of("data.whitening"))?;
        let settings = ClassifierSettings {
            image,
            groups: groups.ranges().map(|range| range.len()).collect(),
            standardisation: preprocessing.standardisation.clone(),
            whitening: recipe.data.whitening,
            flip_scored: augment.flip_scored,
            batch,
            precision: recipe.precision,
            network: recipe.network.clone(),
            head: recipe.head,
        };
        let (device, head) = (device.clone(), Head::new(&recipe.head, groups)?);
        let step = Step {
            feed: Feed::new(&device, data, &preprocessing)?,
            neighbours: neighbours.transpose()?,
            seed,
            augment,
            sgd: Sgd {
                momentum: optimiser.momentum as f32,
                nesterov: optimiser.nesterov,
                weight_decay: optimiser.weight_decay as f32,
            },
            rates: device.upload(&rates)?,
            history: device.allocate(DType::F32, steps)?,
            counter: device.upload(&[0u32])?,
            classifier: Classifier { settings, device, preprocessing, network, head, parameters },
        };
        Ok(Self { launch: Launch::Cold, step, queued: 0, rates })
    }

    pub(crate) fn classifier(&self) -> &Classifier {
        &self.step.classifier
    }

    pub(crate) fn batch(&self) -> usize {
        self.classifier().settings.batch
    }

    /// The items that do not fill a last batch sit the epoch out.
    pub(crate) fn steps_per_epoch(&self) -> usize {
        self.step.feed.len() / self.batch()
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
        Ok(State { weights, velocity, neighbours: neighbours.transpose()? })
    }

    /// Jumps to the [`state`](Self::state) after so many steps.
    pub(crate) fn restore(&mut self, steps: usize, state: &State) -> Result<()> {
        require!(
            steps <= self.total_steps(),
            "epochs",
            "step {steps} lies past the end of the run"
        );
        self.queued = steps;
        let epoch = self.epoch();
        let Step { classifier: Classifier { device, parameters, .. }, neighbours, counter, .. } =
            &mut self.step;
        state.weights.upload(device, parameters)?;
        parameters.set_velocity(device, &state.velocity)?;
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

    /// Readies an epoch, counted from 1.
    pub(crate) fn begin_epoch(&mut self, epoch: usize) -> Result<()> {
        let first = self.step.neighbours.as_ref().map(Neighbours::first_epoch);
        if first.is_none_or(|first| epoch < first) {
            return Ok(());
        }
        if first == Some(epoch) {
            // The term's weight is about to change, and a recording holds the old one.
            self.launch = Launch::Cold;
        }
        let evaluation = self.evaluate_training_items(self.step.feed.len())?;
        if let Some(neighbours) = &mut self.step.neighbours {
            neighbours.search(&self.step.classifier.device, evaluation.features()?, epoch)?;
        }
        Ok(())
    }

    /// Queues one step, without waiting for it.
    pub(crate) fn queue_step(&mut self) -> gsmax_core::Result<()> {
        let device = &self.classifier().device.clone();
        if let Launch::Cold = self.launch {
            // SAFETY: a step only runs ops, and drops all that it allocates.
            unsafe { device.reserve_for(|device| self.step.run(device))? };
        }
        if let Launch::Warm = self.launch {
            let recording = device.record(&mut || self.step.run(device))?;
            self.launch = recording.map_or(Launch::Warm, Launch::Recorded);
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
        let evaluation = self.step.classifier.evaluate_feed(&self.step.feed, items, false)?;
        self.require_finite(evaluation)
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
