//! Where a head puts an item.

use std::ops::Range;

use gsmax_core::{Groups, Result};

use crate::logits::ranked_items;
use crate::{Calibration, Logits};

const RIVALS: usize = 4;

/// Where a head puts one item: a row of `assignments.csv`, and a little more.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The predicted class.
    pub predicted: u32,
    /// The strongest neuron of the predicted class.
    pub free: u32,
    /// The strongest neuron of the item's class, or of the predicted one if it has no label.
    pub subclass: u32,
    /// That neuron's logit: the higher, the more typical the item is of it.
    pub logit: f32,
    /// That neuron's share of its group, from 0 to 1.
    pub confidence: f32,
    /// A score from 0 to 1 of how unlike that class's sub-classes the item is.
    pub ground: f32,
    /// Its part of that neuron's items, as [`Halves`](crate::Halves) cuts them.
    pub part: u8,
    /// The next strongest neurons of the group, and their shares.
    rivals: [(u32, f32); RIVALS],
}

impl Placement {
    /// The items of each neuron in `groups`, the most typical first.
    pub fn members(placements: &[Self], groups: &Groups) -> Vec<Vec<usize>> {
        ranked_items(placements.iter().map(|it| (it.subclass, it.logit)), groups)
    }

    /// The confidence if the neurons of its `group` that are `joined` count as its own. Those
    /// beyond the five strongest are taken to have equal shares.
    pub fn joint_confidence(&self, group: Range<usize>, joined: impl Fn(u32) -> bool) -> f32 {
        let known = || self.rivals.iter().filter(|it| it.1 > 0.0);
        let is_weak = |&it: &u32| it != self.subclass && known().all(|rival| rival.0 != it);
        let weak = group.map(|it| it as u32).filter(is_weak);
        let left = (1.0 - self.confidence - known().map(|it| it.1).sum::<f32>()).max(0.0);
        let each = left / weak.clone().count().max(1) as f32;
        let strong: f32 = known().filter(|it| joined(it.0)).map(|it| it.1).sum();
        (self.confidence + strong + each * weak.filter(|&it| joined(it)).count() as f32).min(1.0)
    }

    /// Its fields, for a file.
    pub fn to_words(self) -> [u32; 15] {
        let Self { predicted, free, subclass, logit, confidence, ground, part, rivals } = self;
        let own = [
            predicted,
            free,
            subclass,
            part.into(),
            logit.to_bits(),
            confidence.to_bits(),
            ground.to_bits(),
        ];
        let rivals = rivals.map(|(neuron, share)| [neuron, share.to_bits()]);
        std::array::from_fn(|at| {
            own.get(at).copied().unwrap_or_else(|| rivals.as_flattened()[at - own.len()])
        })
    }

    /// The reverse of [`to_words`](Self::to_words).
    pub fn from_words(words: [u32; 15]) -> Self {
        let [predicted, free, subclass, part, logit, confidence, ground, rivals @ ..] = words;
        let [logit, confidence, ground] = [logit, confidence, ground].map(f32::from_bits);
        let rivals = std::array::from_fn(|at| (rivals[2 * at], f32::from_bits(rivals[2 * at + 1])));
        Self { predicted, free, subclass, logit, confidence, ground, part: part as u8, rivals }
    }
}

impl Logits<'_> {
    /// Places each item, given its class if that is known, and its predicted class.
    pub fn place(
        &self,
        labels: impl IntoIterator<Item = Option<u32>>,
        predicted: &[u32],
        calibration: Calibration,
    ) -> Result<Vec<Placement>> {
        let inside: Vec<_> = labels
            .into_iter()
            .zip(predicted)
            .map(|(label, &guess)| label.unwrap_or(guess))
            .collect();
        let readings = self.read(&inside)?.into_iter().zip(self.read(predicted)?).zip(predicted);
        let placements =
            readings.enumerate().map(|(item, ((masked, free), &predicted))| Placement {
                predicted,
                free: free.neuron,
                subclass: masked.neuron,
                logit: masked.logit,
                confidence: masked.confidence,
                ground: calibration.ground(masked.log_odds) as f32,
                part: 0,
                rivals: self.rivals(item, inside[item], masked),
            });
        Ok(placements.collect())
    }
}
