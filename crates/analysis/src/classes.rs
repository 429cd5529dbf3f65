//! The ways of choosing a neuron for each item: the network's own, and the two baselines.

use gsmax_core::rng::Rng;
use gsmax_core::{Groups, Result};
use rayon::prelude::*;

use crate::kmeans::Centres;
use crate::labels::{check_range, members};
use crate::{Choices, Logits, Rows, require};

/// Keep these draws apart from any others that are made from the same seed.
const RANDOM_STREAM: u64 = u64::from_le_bytes(*b"baseline");
const KMEANS_STREAM: u64 = u64::from_le_bytes(*b"clusters");

const KMEANS_STARTS: u64 = 10;

/// The true and the predicted coarse class of each item to be scored.
#[derive(Debug, Clone, Copy)]
pub struct Classes<'a> {
    groups: &'a Groups,
    labels: &'a [u32],
    predicted: &'a [u32],
}

impl<'a> Classes<'a> {
    /// One item or more. Class `c` has the neurons of group `c`.
    pub fn new(groups: &'a Groups, labels: &'a [u32], predicted: &'a [u32]) -> Result<Self> {
        let (items, predictions) = (labels.len(), predicted.len());
        require!(items == predictions, "there are {items} labels but {predictions} predictions");
        require!(items > 0, "there are no items to score");
        check_range(labels, groups)?;
        check_range(predicted, groups)?;
        Ok(Self { groups, labels, predicted })
    }

    /// The fraction of the items whose coarse class was predicted.
    pub fn accuracy(&self) -> f64 {
        let right = self.labels.iter().zip(self.predicted).filter(|(label, guess)| label == guess);
        right.count() as f64 / self.labels.len() as f64
    }

    /// The network's choices: the strongest neuron of the class.
    pub fn strongest(&self, logits: &Logits) -> Result<Choices> {
        require!(logits.groups() == self.groups, "the logits' groups are not the classes' groups");
        let neurons = |classes| -> Result<_> {
            Ok(logits.read(classes)?.iter().map(|reading| reading.neuron).collect())
        };
        Ok(Choices::new(self.groups, neurons(self.labels)?, neurons(self.predicted)?))
    }

    /// The random baseline: any neuron of the class, with equal chances.
    pub fn random(&self, seed: u64) -> Choices {
        let rng = Rng::new(seed).fork(RANDOM_STREAM);
        self.choose(|item, class| rng.below(item, self.groups.range(class).len() as u32) as usize)
    }

    /// The k-means baseline: each class's own items are clustered by their `features`, scaled to
    /// unit length, with a centre for each neuron. An item takes the class's nearest centre.
    pub fn kmeans(&self, features: Rows, seed: u64) -> Result<Choices> {
        let (rows, items, width) = (features.len(), self.labels.len(), features.width());
        require!(rows == items, "there are {rows} rows of features but {items} labels");
        let (rng, origin) = (Rng::new(seed).fork(KMEANS_STREAM), vec![0.0; width]);
        let members = members(self.labels);
        let centres: Vec<_> = (members.par_iter())
            .map(|(class, items)| {
                let (points, count) =
                    (features.directions(items, &origin), self.groups.range(*class));
                Centres::fit(&points, width, count.len(), KMEANS_STARTS, rng.fork(*class as u64))
            })
            .collect();
        Ok(self.choose(|item, class| {
            // A class that is predicted but has no items of its own has no centres.
            let found = members.binary_search_by_key(&class, |(class, _)| *class);
            found.map_or(0, |at| centres[at].nearest(&features.directions(&[item], &origin))[0])
        }))
    }

    /// `pick` takes an item and a class, and gives a place in that class's group.
    fn choose(&self, pick: impl Fn(u32, usize) -> usize + Sync) -> Choices {
        let neuron = |(item, &class): (usize, &u32)| {
            (self.groups.range(class as usize).start + pick(item as u32, class as usize)) as u32
        };
        let neurons = |classes: &[u32]| classes.par_iter().enumerate().map(neuron).collect();
        Choices::new(self.groups, neurons(self.labels), neurons(self.predicted))
    }
}
