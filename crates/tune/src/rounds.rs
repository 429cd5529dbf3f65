//! The training itself: rounds of steps, each round toward the neighbours that the last one left.

use std::time::{Duration, Instant};

use gsmax_analysis::Rows;
use gsmax_autograd::Tensor;
use gsmax_core::Device;
use gsmax_core::rng::Rng;
use gsmax_encode::{Error, Forecast, Result};
use gsmax_observe::{Event, Observer};
use gsmax_search::Layer;

use crate::checkpoint::Checkpoint;
use crate::goal::Goal;
use crate::plan::{BATCH, Plan};
use crate::sample::{Look, Sample};
use crate::trainer::Trainer;
use crate::trust::Trust;

/// The share of an item's remembered features that a round leaves, since it saw only a part of the item. Studied.
const REMEMBERED: f32 = 0.7;
/// Quick rounds share a save. They wait about twenty times as long as it takes: this for each weight.
const PAUSE_PER_WEIGHT: Duration = Duration::from_micros(1);

pub struct Rounds<'a> {
    pub sample: &'a Sample,
    pub plan: &'a Plan,
    /// That of the first search.
    pub layer: &'a Layer,
    /// How many neighbours the items of each class have.
    pub reaches: &'a [usize],
    pub count: usize,
    /// In each round.
    pub steps: usize,
    pub rng: Rng,
}

/// What a round hands to the next, beside the trainer's own.
struct State {
    done: usize,
    /// Each item's features of late, at a length of about 1.
    memory: Vec<f32>,
    trust: Trust,
}

impl Rounds<'_> {
    /// The trained values after the last round.
    pub fn run(
        &self,
        trainer: &mut Trainer,
        checkpoint: &Checkpoint,
        observer: &dyn Observer,
    ) -> Result<Vec<f32>> {
        if let Some([values]) = checkpoint.load([trainer.parameters.values().len()]) {
            observer.on(Event::Note("the tuned weights are in the cache"));
            return Ok(values);
        }
        let trust = Trust::new(self.sample.untuned()?, &self.sample.labels);
        let mut state = State { done: 0, memory: self.sample.features.clone(), trust };
        self.resume(&mut state, trainer, checkpoint, observer)?;

        let left = (self.count - state.done) * self.steps;
        observer.on(Event::Started { task: "tuning the backbone", total: left as u64 });
        let (mut forecast, mut saved) = (Forecast::new("steps", left), Instant::now());
        let pause = PAUSE_PER_WEIGHT * trainer.parameters.values().len() as u32;
        while state.done < self.count {
            self.one(&mut state, trainer, &mut |steps| {
                observer.on(Event::Advanced(steps as u64));
                if steps > 0 {
                    forecast.advance(steps, steps, observer);
                }
                if observer.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
            })?;
            if state.done < self.count && saved.elapsed() >= pause {
                self.save(&state, trainer, checkpoint)?;
                saved = Instant::now();
            }
        }
        let values: Vec<f32> = trainer.device.download(trainer.parameters.values())?;
        checkpoint.save(&[&values]);
        Ok(values)
    }

    /// `stepped` hears of the steps as they are done, and may end the work.
    fn one(
        &self,
        state: &mut State,
        trainer: &mut Trainer,
        stepped: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let rng = self.rng.fork(state.done as u64);
        let (len, size) = (state.trust.trusted.len() as u32, state.trust.trusted.len().min(BATCH));
        let round = trainer.round(&self.goal(state, rng.fork(0))?, size)?;
        let step = |trainer: &mut Trainer, device: &Device, items: &[u32], rng| {
            let labels: Vec<_> =
                items.iter().map(|&item| self.sample.labels[item as usize]).collect();
            let tokens = self.sample.look(device, items, Look::Glimpse(rng))?;
            trainer.step(device, &round, tokens, items, &labels)
        };
        let (whole, longest) = (trainer.device, self.sample.longest(size));
        // SAFETY: a step reads no result, and its features are dropped.
        let device =
            &unsafe { whole.with_arena_for(|it| step(trainer, it, &longest, rng).map(drop))? };

        let remembered = if self.plan.is_for_pictures { 0.0 } else { REMEMBERED };
        let (memory, dtype) = (&mut state.memory, trainer.dtype);
        let mut remember = |items: &[u32], features: Tensor| {
            let rows: Vec<f32> = device.download(features.view())?;
            for (row, &item) in rows.chunks(features.channels()).zip(items) {
                let pairs = memory[item as usize * row.len()..].iter_mut().zip(row);
                pairs.for_each(|(old, new)| *old = remembered * *old + (1.0 - remembered) * new);
            }
            if rows.iter().all(|it| it.is_finite()) { Ok(()) } else { Err(Error::Overflow(dtype)) }
        };
        for number in 0..self.steps {
            let place = |at: usize| rng.fork(1).shuffled((number * size + at) as u32 % len, len);
            let items: Vec<_> =
                (0..size).map(|at| state.trust.trusted[place(at) as usize]).collect();
            remember(&items, step(trainer, device, &items, rng.fork(2).fork(number as u64))?)?;
            stepped(1)?;
        }
        state.done += 1;
        if state.done == self.count {
            return Ok(());
        }

        let everyone = Vec::from_iter(0..self.sample.len() as u32);
        let unseen = if self.plan.is_for_pictures { &everyone } else { state.trust.doubted() };
        for items in unseen.chunks(BATCH) {
            remember(
                items,
                trainer.features(device, self.sample.look(device, items, Look::Whole)?)?,
            )?;
            stepped(0)?;
        }
        state.trust.review(self.rows(&state.memory)?, &self.sample.labels);
        Ok(())
    }

    fn goal(&self, State { memory, trust, .. }: &State, rng: Rng) -> Result<Goal> {
        let (features, everyone) =
            (self.rows(memory)?, Vec::from_iter(0..self.sample.len() as u32));
        let points = self.plan.is_for_pictures.then(|| self.layer.points(features, &everyone));
        let points = self.rows(points.as_ref().unwrap_or(memory))?;
        let reaches: Vec<_> =
            self.reaches.iter().map(|&it| it.min(self.plan.most_neighbours)).collect();
        Ok(Goal::new(
            [features, points],
            &self.sample.labels,
            &trust.trusted,
            &reaches,
            &self.sample.examples,
            rng,
        ))
    }

    /// One for each item.
    fn rows<'v>(&self, values: &'v [f32]) -> Result<Rows<'v>> {
        Ok(Rows::new(values, values.len() / self.sample.len())?)
    }

    fn save(&self, state: &State, trainer: &Trainer, checkpoint: &Checkpoint) -> Result<()> {
        let [values, means, squares] =
            trainer.optimiser.state(trainer.device, &trainer.parameters)?;
        let mut doubts = vec![0.0; self.sample.len()];
        state.trust.doubted().iter().for_each(|&item| doubts[item as usize] = 1.0);
        checkpoint.save(&[&[state.done as f32], &state.memory, &doubts, &values, &means, &squares]);
        Ok(())
    }

    fn resume(
        &self,
        state: &mut State,
        trainer: &mut Trainer,
        checkpoint: &Checkpoint,
        observer: &dyn Observer,
    ) -> Result<()> {
        let weights = trainer.parameters.values().len();
        let lengths = [1, state.memory.len(), self.sample.len(), weights, weights, weights];
        let Some([done, memory, doubts, values, means, squares]) = checkpoint.load(lengths) else {
            return Ok(());
        };
        (state.done, state.memory) = (done[0] as usize, memory);
        state.trust.resume(|item| doubts[item as usize] > 0.0);
        observer.on(Event::Note(&format!("going on after round {} of {}", state.done, self.count)));
        let (moments, steps) = ([&values[..], &means, &squares], (state.done * self.steps) as u32);
        Ok(trainer.optimiser.resume(trainer.device, &mut trainer.parameters, moments, steps)?)
    }
}
