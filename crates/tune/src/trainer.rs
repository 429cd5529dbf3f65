//! The top blocks under a GSMax layer, and their steps.

use gsmax_autograd::{
    AdamSettings, AdamW, Group, Parameter, Parameters, Region, Role, Tape, Tensor,
};
use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device, Groups, Result, Temperature};
use gsmax_encode::Tunable;
use gsmax_nn::{Builder, Head, HeadSettings, Hidden, Scheme, Tensors, Transformer};

use crate::goal::Goal;
use crate::plan::Plan;
use crate::sample::Tokens;
use crate::start::Neurons;

/// The divisor of cosines, both among items and with the neurons. Studied.
const TEMPERATURE: f32 = 0.07;
const BLOCKS: Group = Group { rate: 1.0, weight_decay: 0.01 };
/// The neurons must keep up with features that move.
const NEURONS: Group = Group { rate: 5.0, weight_decay: 0.0 };
const NEURONS_NAME: &str = "neurons";

pub struct Trainer<'a> {
    pub device: &'a Device,
    pub dtype: DType,
    top: Top,
    neurons: Parameter,
    head: Head,
    pub parameters: Parameters,
    pub optimiser: AdamW,
}

/// The part of the network that trains.
struct Top {
    network: Box<dyn Transformer>,
    first: usize,
    dtype: DType,
    /// Picks the channels that are features, if not all are.
    kept: Option<Tensor>,
}

/// A [`Goal`] on the device.
pub struct Round {
    /// The opposite of the mean, for each item of a batch.
    shift: Tensor,
    targets: Tensor,
    others: Tensor,
    everyone: Groups,
}

impl<'a> Trainer<'a> {
    pub fn new(
        device: &'a Device,
        tunable: &dyn Tunable,
        plan: &Plan,
        Neurons { groups, directions }: Neurons,
        steps: usize,
    ) -> gsmax_encode::Result<Self> {
        let (mut builder, dtype) = (Builder::new(Scheme::Plain, Hidden::Relu), tunable.dtype());
        let (network, features) =
            (tunable.network(&mut builder)?, directions.len() / groups.width());
        let neurons = builder.table(NEURONS_NAME, &[groups.width(), features], 0.0);
        let is_neurons = |region: &Region| region.name.starts_with(NEURONS_NAME);
        let role = |region: &Region| match region.name.split('.').collect::<Vec<_>>()[..] {
            ["blocks", number, ..] if number.parse().is_ok_and(|it: usize| it >= plan.first) => {
                Role::Trained
            }
            [NEURONS_NAME, ..] => Role::Trained,
            ["blocks" | "words" | "places" | "embed" | "positions", ..] => Role::Absent,
            _ => Role::Frozen,
        };
        let values = |region: &Region| {
            if is_neurons(region) { Ok(directions.clone()) } else { tunable.values(region) }
        };
        let parameters = Parameters::load(device, builder.layout(), dtype.into(), role, values)?;
        let settings = AdamSettings { clip: Some(1.0), ..Default::default() };
        let group = |region: &Region| if is_neurons(region) { NEURONS } else { BLOCKS };
        let optimiser = AdamW::new(device, &parameters, &plan.rates(steps), settings, group)?;
        let head = HeadSettings { temperature: Some(TEMPERATURE.into()), ..Default::default() };
        let selection = || {
            let ones =
                (0..features * plan.width).map(|at| f32::from(at / plan.width == at % plan.width));
            matrix(device, &Vec::from_iter(ones), plan.width)
        };
        let (head, kept) =
            (Head::new(&head, groups)?, (features < plan.width).then(selection).transpose()?);
        let top = Top { network, first: plan.first, dtype, kept };
        Ok(Self { device, dtype, top, neurons, head, parameters, optimiser })
    }

    /// For batches of so many items.
    pub fn round(&self, Goal { mean, targets, others }: &Goal, batch: usize) -> Result<Round> {
        let (device, width) = (self.device, mean.len());
        let shift = Vec::from_iter(mean.iter().map(|it| -it)).repeat(batch);
        Ok(Round {
            shift: matrix(device, &shift, width)?,
            targets: matrix(device, targets, width)?,
            others: matrix(device, others, width)?,
            everyone: Groups::uniform(others.len() / width, others.len() / width)?,
        })
    }

    /// One step on some `items` of the sample, which have these `labels`. It returns their features.
    pub fn step(
        &mut self,
        device: &Device,
        round: &Round,
        tokens: Tokens,
        items: &[u32],
        labels: &[u32],
    ) -> Result<Tensor> {
        let (ids, labels) =
            (Tensor::new(device.upload(items)?, &[items.len()])?, device.upload(labels)?);

        // Nothing on this tape is random.
        let mut tape =
            Tape::training(device, &mut self.parameters, Rng::new(0), self.optimiser.counter());
        let features = self.top.forward(&mut tape, tokens)?;
        let centred = tape.add(&features, &round.shift)?;
        let directions = tape.unit_length(&centred)?;

        let neurons = tape.parameter(self.neurons, DType::F32)?;
        let neurons = tape.unit_length(&neurons)?;
        let logits = tape.matmul_transposed(&directions, &neurons)?;
        let coarse = self.head.loss(device, logits.view(), labels.view(), None)?;
        tape.add_gradient(&logits, coarse.dlogits)?;

        let loss = neighbours_loss(&mut tape, &directions, &ids, round)?;
        tape.minimise(&loss)?;
        self.optimiser.step(device, &mut self.parameters, loss.view())?;
        Ok(features.detached())
    }

    /// The features of some items, from which it learns nothing.
    pub fn features(&mut self, device: &Device, tokens: Tokens) -> Result<Tensor> {
        self.top.forward(&mut Tape::evaluation(device, &mut self.parameters), tokens)
    }

    /// The blocks' parameters among the trained `values`.
    pub fn blocks(&self, values: &[f32]) -> Tensors {
        let (mut tensors, all) = (Tensors::default(), self.parameters.trained());
        // The neurons were laid out last.
        tensors.add_regions("", &all[..all.len() - 1], values);
        tensors
    }
}

impl Top {
    /// Features of length 1.
    fn forward(&self, tape: &mut Tape, tokens: Tokens) -> Result<Tensor> {
        let mut x = tape.cast(&tokens.rows, self.dtype)?;
        x = self.network.forward_from(tape, self.first, x, &tokens.sequences)?;
        x = tape.cast(&x, DType::F32)?;
        if let Some(kept) = &self.kept {
            x = tape.matmul_transposed(&x, kept)?;
        }
        tape.unit_length(&x)
    }
}

/// The cross-entropy of a softmax over an item's cosines with the others, against its neighbours. Their
/// part of it is linear, so their mean stands for them.
fn neighbours_loss<'a>(
    tape: &mut Tape<'a>,
    directions: &Tensor,
    ids: &Tensor,
    round: &'a Round,
) -> Result<Tensor> {
    let cosines = tape.matmul_transposed(directions, &round.others)?;
    let crowding = tape.log_odds(&cosines, &round.everyone, Temperature::new(TEMPERATURE)?)?;
    let targets = tape.gather(&round.targets, ids)?;
    let nearness = tape.multiply(directions, &targets)?;
    let (push, pull) = (tape.sum(&crowding)?, tape.sum(&nearness)?);
    let pull = tape.scale(&pull, -1.0)?;
    let sum = tape.add(&push, &pull)?;
    tape.scale(&sum, (TEMPERATURE * directions.shape()[0] as f32).recip())
}

fn matrix(device: &Device, values: &[f32], width: usize) -> Result<Tensor> {
    Tensor::new(device.upload(values)?, &[values.len() / width, width])
}
