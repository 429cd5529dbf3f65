//! Where a head puts an item.

use gsmax_core::{Groups, Result};

use crate::logits::ranked_items;
use crate::{Calibration, Logits};

/// Where a head puts one item: a row of `assignments.csv`, and a little more.
#[derive(Debug, Clone, Copy, PartialEq)]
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
    /// The chance that the item is none of that class's sub-classes.
    pub ground: f32,
}

impl Placement {
    /// The items of each neuron in `groups`, the most typical first.
    pub fn members(placements: &[Self], groups: &Groups) -> Vec<Vec<usize>> {
        ranked_items(placements.iter().map(|it| (it.subclass, it.logit)), groups)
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
        let placements = readings.map(|((masked, free), &predicted)| Placement {
            predicted,
            free: free.neuron,
            subclass: masked.neuron,
            logit: masked.logit,
            confidence: masked.confidence,
            ground: calibration.ground(masked.log_odds) as f32,
        });
        Ok(placements.collect())
    }
}
