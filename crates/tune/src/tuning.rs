//! The steps of a tuning, in their order.

use std::ops::Range;

use bytemuck::cast_slice;
use gsmax_core::Device;
use gsmax_core::rng::Rng;
use gsmax_data::{Items, Numbering};
use gsmax_encode::{Encoder, Result, Tunable};
use gsmax_nn::Tensors;
use gsmax_observe::{Event, Observer};
use gsmax_search::{Example, Search, Subclasses, Support};

use crate::checkpoint::Checkpoint;
use crate::plan::{BATCH, Plan};
use crate::rounds::Rounds;
use crate::sample::Sample;
use crate::start::{self, Neurons};
use crate::trainer::Trainer;

/// Keeps these draws apart from any others that are made from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"finetune");

/// The settings of a tuning.
#[derive(Debug, Clone)]
pub struct Tuning {
    /// Its counts and its granularity say how fine the sub-classes are to be.
    pub search: Search,
    /// The examples, by the [rows](Items::row) of their items.
    pub examples: Vec<Example>,
    /// The passes over the sample, if they are not left to the budget.
    pub rounds: Option<usize>,
    /// The same seed gives the same weights on one kind of device, with any number of threads.
    pub seed: u64,
}

/// The search that a tuning started from, in features that had fitted nothing.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FirstSearch {
    /// The [row](Items::row) of each item of the sample.
    pub rows: Vec<usize>,
    /// Their features before the tuning, at a length of 1.
    pub features: Vec<f32>,
    /// What was found in those.
    pub found: Subclasses,
}

impl Tuning {
    /// Tunes an `encoder` on the labelled `items`. It is left as it is, and there is no result, if it is
    /// not [tunable](Encoder::tunables) or if no class has sub-classes to start from. Joined encoders are
    /// tuned one by one, and the first gives the result.
    pub fn run(
        &self,
        device: &Device,
        encoder: &mut dyn Encoder,
        items: &Items,
        observer: &dyn Observer,
    ) -> Result<Option<FirstSearch>> {
        let mut parts = encoder.tunables().into_iter();
        parts.try_fold(None, |first, part| Ok(first.or(self.tune(device, part, items, observer)?)))
    }

    fn tune(
        &self,
        device: &Device,
        encoder: &mut dyn Tunable,
        items: &Items,
        observer: &dyn Observer,
    ) -> Result<Option<FirstSearch>> {
        let plan = Plan::new(encoder.input(), encoder.shape());
        let sample =
            Sample::read(encoder, items, &self.examples, &plan, self.rng().fork(0), observer)?;
        if sample.len() == 0 {
            return Ok(None);
        }
        let asked = self.search.counts_for(Numbering::new(items.labels()).names().len())?;
        let asked: Vec<_> = sample.classes.iter().map(|&class| asked[class]).collect();
        let search = self.search.clone().counts(&asked).examples(sample.examples.clone());
        let found = search.run_observed(device, sample.untuned()?, &sample.labels, observer)?;

        let has_parts =
            |(support, neurons): (&Support, Range<usize>)| support.count > 1 && neurons.len() > 1;
        if !found.support.iter().zip(found.layer.groups().ranges()).any(has_parts) {
            let line = "the backbone is not tuned, since no class has sub-classes to start from";
            observer.on(Event::Choice(line));
            return Ok(None);
        }
        let rounds = Rounds {
            sample: &sample,
            plan: &plan,
            layer: &found.layer,
            reaches: &start::reaches(&found, &asked),
            count: self.rounds.unwrap_or(plan.rounds(sample.seen)),
            steps: sample.len().div_ceil(BATCH),
            rng: self.rng().fork(1),
        };
        let (blocks, noun) = (encoder.shape().blocks - plan.first, items.content().noun());
        observer.on(Event::Choice(&format!(
            "the backbone's top {blocks} blocks are tuned on {} {noun}, in {} rounds",
            sample.len(),
            rounds.count
        )));
        let tuned =
            train(device, encoder, &rounds, start::neurons(sample.untuned()?, &found), observer)?;
        encoder.adopt(&tuned)?;
        Ok(Some(FirstSearch { rows: sample.rows, features: sample.features, found }))
    }

    fn rng(&self) -> Rng {
        Rng::new(self.seed).fork(STREAM)
    }
}

/// The values of the blocks after these `rounds`.
fn train(
    device: &Device,
    encoder: &dyn Tunable,
    rounds: &Rounds,
    neurons: Neurons,
    observer: &dyn Observer,
) -> Result<Tensors> {
    let Rounds { sample, plan, reaches, count, steps, rng, .. } = rounds;
    let settings = format!(
        "{:?} {plan:?} {reaches:?} {:?} {count} {}",
        encoder.signature(),
        sample.examples,
        rng.key()
    );
    let inputs =
        [cast_slice(&sample.features), cast_slice(&sample.labels), cast_slice(&neurons.directions)];
    let checkpoint = Checkpoint::open(&settings, &inputs, observer);
    let mut trainer = Trainer::new(device, encoder, plan, neurons, count * steps)?;
    let pretrained: Vec<f32> = device.download(trainer.parameters.values())?;
    let mut values = rounds.run(&mut trainer, &checkpoint, observer)?;
    plan.temper(&mut values, &pretrained);
    Ok(trainer.blocks(&values))
}
