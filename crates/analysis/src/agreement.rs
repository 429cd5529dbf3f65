//! The neurons' scores beside those that they have to beat.

use gsmax_core::Result;
use serde::Serialize;

use crate::{Choices, Classes, Rows, Scores};

/// How well the neurons stand for the fine classes.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Agreement {
    /// The network's own neurons.
    pub fine: Scores,
    /// What they have to beat.
    pub baselines: Baselines,
}

/// Other ways to split each class.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Baselines {
    /// k-means on the same network's features.
    pub kmeans: Scores,
    /// Chance.
    pub random: Scores,
}

impl Agreement {
    /// Scores the `choices` for the items that are `known`, which have the labels in `fine`. The
    /// baselines see all the items, as the neurons did.
    pub fn new(
        choices: &Choices,
        classes: &Classes,
        features: Rows,
        (known, fine): (&[usize], &[u32]),
        seed: u64,
    ) -> Result<Self> {
        let score = |choices: &Choices| choices.select(known).scores(fine);
        let kmeans = score(&classes.kmeans(features, seed)?)?;
        let baselines = Baselines { kmeans, random: score(&classes.random(seed))? };
        Ok(Self { fine: score(choices)?, baselines })
    }

    /// The scores of the neurons, of k-means and of chance.
    pub fn rows(self) -> [Scores; 3] {
        [self.fine, self.baselines.kmeans, self.baselines.random]
    }
}
