//! A neuron for each item, and how well the neurons stand for the fine classes.

use gsmax_core::{Groups, Result};
use serde::{Deserialize, Serialize};

use crate::contingency::Contingency;

/// A neuron is alive if it wins at least one in this many of its class's items.
const ALIVE_ONE_IN: usize = 100;

/// Two neurons for each item: the *masked* choice among those of its true coarse class, and the
/// *free* choice among those of its predicted class. [`Classes`](crate::Classes) makes them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choices {
    groups: Groups,
    masked: Vec<u32>,
    free: Vec<u32>,
}

/// Agreement with the fine labels. The four accuracies are fractions from 0 to 1.
///
/// Under a *vote*, each neuron stands for the fine class that chose it most often. A *match* is
/// the best one-to-one assignment, which is stricter. Both are fitted on the items that they
/// score, so they are to be read beside the random baseline.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// The accuracy of the masked choices under a vote.
    pub masked_vote: f64,
    /// The accuracy of the masked choices under a match.
    pub masked_match: f64,
    /// The accuracy of the free choices under a vote.
    pub free_vote: f64,
    /// The accuracy of the free choices under a match.
    pub free_match: f64,
    /// The adjusted Rand index of the free choices.
    pub ari: f64,
    /// Their mutual information with the fine labels, over the mean of the two entropies.
    pub nmi: f64,
}

/// How much one neuron is used, by the masked choices.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Neuron {
    /// Its coarse class.
    pub class: usize,
    /// How many items it wins.
    pub items: usize,
    /// Whether it wins an item, and at least 1% of its class's.
    pub alive: bool,
}

/// The commonest fine class among the items that a neuron wins, masked.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Vote {
    /// The fine class.
    pub fine: u32,
    /// Its fraction of the neuron's items.
    pub share: f64,
}

impl Choices {
    /// The neuron of each item inside its true class, and inside its predicted one.
    pub fn new(groups: &Groups, masked: Vec<u32>, free: Vec<u32>) -> Self {
        Self { groups: groups.clone(), masked, free }
    }

    /// Each item's neuron inside its true class.
    pub fn masked(&self) -> &[u32] {
        &self.masked
    }

    /// Each item's neuron inside its predicted class.
    pub fn free(&self) -> &[u32] {
        &self.free
    }

    /// The choices of some of the items.
    ///
    /// # Panics
    /// If there is no such item.
    #[must_use]
    pub fn select(&self, items: &[usize]) -> Self {
        let (masked, free) = items.iter().map(|&item| (self.masked[item], self.free[item])).unzip();
        Self::new(&self.groups, masked, free)
    }

    /// The use of each neuron.
    pub fn neurons(&self) -> Vec<Neuron> {
        let mut wins = vec![0; self.groups.width()];
        self.masked.iter().for_each(|&neuron| wins[neuron as usize] += 1);
        let of_class = |(class, range)| {
            let wins: &[usize] = &wins[range];
            let least = wins.iter().sum::<usize>().div_ceil(ALIVE_ONE_IN).max(1);
            wins.iter().map(move |&items| Neuron { class, items, alive: items >= least })
        };
        self.groups.ranges().enumerate().flat_map(of_class).collect()
    }

    /// How many neurons are [alive](Neuron::alive).
    pub fn alive(&self) -> usize {
        self.neurons().iter().filter(|neuron| neuron.alive).count()
    }

    /// Compares the choices with each item's `fine` label, which may be any number.
    pub fn scores(&self, fine: &[u32]) -> Result<Scores> {
        let (masked, free) =
            (Contingency::new(&self.masked, fine)?, Contingency::new(&self.free, fine)?);
        Ok(Scores {
            masked_vote: masked.vote(),
            masked_match: masked.best_match(),
            free_vote: free.vote(),
            free_match: free.best_match(),
            ari: free.adjusted_rand_index(),
            nmi: free.normalised_mutual_information(),
        })
    }

    /// What each neuron found; `None` for one that wins no item.
    pub fn votes(&self, fine: &[u32]) -> Result<Vec<Option<Vote>>> {
        let mut votes = vec![None; self.groups.width()];
        for (neuron, fine, share) in Contingency::new(&self.masked, fine)?.winners() {
            votes[neuron as usize] = Some(Vote { fine, share });
        }
        Ok(votes)
    }
}
