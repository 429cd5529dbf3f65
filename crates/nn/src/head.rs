//! From the logits to the loss, and to a score for each class.

use gsmax_autograd::{Tape, Tensor};
use gsmax_core::ops::cross_entropy::{self, Readout};
use gsmax_core::ops::share_penalties;
use gsmax_core::{Buffer, DType, Device, Groups, Result, Temperature, View};
use serde::{Deserialize, Serialize};

/// The `head` table of a recipe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HeadSettings {
    /// How the logits become a loss.
    pub kind: HeadKind,
    /// The divisor of the logits, if it is not the kind's [own](Self::temperature()).
    pub temperature: Option<f64>,
    /// Whether a batch norm acts on the logits, if that is not [left to the kind](Self::normalises_logits).
    pub normalise_logits: Option<bool>,
    /// The weight of the term that evens out the neurons' use.
    pub balance: f64,
    /// The term that has near items share a neuron.
    pub neighbours: Option<NeighbourSettings>,
    /// Extra heads with more neurons, which only training has.
    pub finer: Option<FinerSettings>,
}

impl HeadSettings {
    /// By default 0.25 for the `discover` head, and otherwise 1.
    pub fn temperature(&self) -> f64 {
        self.temperature.unwrap_or(if self.kind == HeadKind::Discover { 0.25 } else { 1.0 })
    }

    /// By default only the `discover` head does.
    pub fn normalises_logits(&self) -> bool {
        self.normalise_logits.unwrap_or(self.kind == HeadKind::Discover)
    }
}

/// What cross-entropy is taken of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum HeadKind {
    /// The maximum of each group, after GSMax.
    Paper,
    /// The maximum of each group.
    Control,
    /// The log-odds of each group.
    #[default]
    Discover,
    /// The logits themselves, against fine labels.
    Supervised,
}

/// The `head.neighbours` table of a recipe.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NeighbourSettings {
    /// The term's weight.
    pub weight: f64,
    /// The first epoch in which it counts, from 1.
    pub from_epoch: usize,
    /// How many neighbours an item has.
    pub nearest: usize,
    /// How many of them a step draws.
    pub draws: usize,
}

impl Default for NeighbourSettings {
    fn default() -> Self {
        Self { weight: 1.0, from_epoch: 2, nearest: 20, draws: 5 }
    }
}

/// The `head.finer` table of a recipe.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FinerSettings {
    /// How many extra heads there are.
    pub heads: usize,
    /// Each has this many times the neurons of the one before.
    pub factor: usize,
}

impl Default for FinerSettings {
    fn default() -> Self {
        Self { heads: 2, factor: 3 }
    }
}

/// Turns a network's logits, which have a group of neurons for each class, into a loss or scores.
pub struct Head {
    /// The neurons of each coarse class.
    pub groups: Groups,
    /// The divisor of the logits.
    pub temperature: Temperature,
    /// The neurons of each label that training sees: one each, if the labels are fine.
    targets: Groups,
    readout: Readout,
    balance: f32,
    /// The neurons' shares that the balance term aims at, if they are not all the same.
    shares: Option<Buffer>,
}

/// A batch's loss.
pub struct Loss {
    /// Each row's loss.
    pub losses: Buffer,
    /// The gradient of their mean.
    pub dlogits: Buffer,
}

impl Head {
    /// `groups` are the neurons of each coarse class.
    pub fn new(settings: &HeadSettings, groups: Groups) -> Result<Self> {
        let temperature = Temperature::new(settings.temperature() as f32)?;
        let (readout, targets) = match settings.kind {
            HeadKind::Paper => (Readout::GsmaxMax(temperature), groups.clone()),
            HeadKind::Control => (Readout::Max, groups.clone()),
            HeadKind::Discover => (Readout::LogOdds(temperature), groups.clone()),
            HeadKind::Supervised => (Readout::Max, Groups::uniform(groups.width(), 1)?),
        };
        Ok(Self {
            groups,
            temperature,
            targets,
            readout,
            balance: settings.balance as f32,
            shares: None,
        })
    }

    /// Has the balance term aim at these `f32` shares, one for each neuron, and not at equal ones.
    #[must_use]
    pub fn balancing_toward(self, shares: Buffer) -> Self {
        Self { shares: Some(shares), ..self }
    }

    /// The loss of `f32` logits, with a `u32` label for each row. The neighbours term is the
    /// trainer's, which keeps its state.
    pub fn loss(
        &self,
        device: &Device,
        logits: View,
        labels: View,
        neighbours: Option<share_penalties::Neighbours>,
    ) -> Result<Loss> {
        let Self { targets: ref groups, readout, temperature, balance, .. } = *self;
        let mut losses = device.allocate(DType::F32, labels.len())?;
        let mut dlogits = device.allocate(DType::F32, logits.len())?;
        device.run(cross_entropy::Loss {
            groups,
            readout,
            logits,
            labels,
            losses: losses.view_mut(),
            dlogits: dlogits.view_mut(),
        })?;
        if balance > 0.0 || neighbours.is_some() {
            device.run(share_penalties::Loss {
                groups,
                temperature,
                logits,
                labels,
                balance,
                target: self.shares.as_ref().map(Buffer::view),
                neighbours,
                losses: losses.view_mut(),
                dlogits: dlogits.view_mut(),
            })?;
        }
        Ok(Loss { losses, dlogits })
    }

    /// The coarse class with the highest [score](Self::scores), for each row.
    pub fn predict<'a>(&'a self, tape: &mut Tape<'a>, logits: &Tensor) -> Result<Vec<u32>> {
        let scores = self.scores(tape, logits)?;
        let rows: Vec<f32> = tape.device().download(scores.view())?;
        let best = |row: &[f32]| {
            (1..row.len()).fold(0, |best, at| if row[at] > row[best] { at } else { best })
        };
        Ok(rows.chunks(scores.channels()).map(|row| best(row) as u32).collect())
    }

    /// A score for each coarse class; the highest is the prediction.
    pub fn scores<'a>(&'a self, tape: &mut Tape<'a>, logits: &Tensor) -> Result<Tensor> {
        match self.readout {
            Readout::Max => tape.group_max(logits, &self.groups),
            Readout::GsmaxMax(temperature) => {
                let chances = tape.gsmax(logits, &self.groups, temperature)?;
                tape.group_max(&chances, &self.groups)
            }
            Readout::LogOdds(temperature) => tape.log_odds(logits, &self.groups, temperature),
        }
    }
}
