//! Which of a user's pictures a network trains on, and which it is scored on.

use std::sync::Arc;

use gsmax_analysis::shuffled;
use gsmax_core::rng::Rng;
use gsmax_data::{Column, Items, Labelled, Labels, Numbering, Split, Spool};
use gsmax_train::{Data, Recipe, Spooled};

use crate::{HeldOut, Result};

/// The training run keeps so many bytes of pictures in memory, to score itself on.
const SCORED_BYTES: usize = 32 << 20;
/// Keeps these draws apart from any others that are made from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"hold out");

pub(crate) struct Division {
    training: Vec<usize>,
    pub scored: Vec<usize>,
    /// What the latter are.
    split: &'static str,
}

impl Division {
    /// The user's own splits count, unless the recipe holds nothing out.
    pub fn new(recipe: &Recipe, items: &Items, classes: &Numbering) -> Result<Self> {
        let (labelled, splits) = (classes.labelled(), items.splits());
        let those = |test: &dyn Fn(Option<&str>) -> bool| -> Vec<_> {
            labelled.iter().copied().filter(|&item| test(splits[item])).collect()
        };
        let (seed, count) = (recipe.seed(), recipe.held_out(labelled.len()));
        let rest = those(&|split| matches!(split, None | Some("train")));
        let named = ["validation", "test"].map(|name| (those(&|split| split == Some(name)), name));
        let own = named.into_iter().find(|(scored, _)| !scored.is_empty() && !rest.is_empty());
        let mut division = match (own, count) {
            (_, None) => Self { training: labelled, scored: Vec::new(), split: "held-out" },
            (Some((scored, split)), _) => Self { training: rest, scored, split },
            (None, Some(count)) => Self::drawn(labelled, classes, count, seed),
        };
        if let Some(limit) = recipe.limit() {
            division.training = Self::drawn(
                division.training.clone(),
                classes,
                division.training.len().saturating_sub(limit),
                seed,
            )
            .training;
        }
        let mut is_trained = vec![false; classes.names().len()];
        division
            .training
            .iter()
            .flat_map(|&it| classes.id(it))
            .for_each(|id| is_trained[id as usize] = true);
        match is_trained.iter().position(|is_trained| !is_trained) {
            Some(class) => Err(crate::Error::Untrained(classes.names()[class].clone())),
            None => Ok(division),
        }
    }

    /// Holds up to `count` items out, but never the last of a class.
    fn drawn(items: Vec<usize>, classes: &Numbering, count: usize, seed: u64) -> Self {
        let class = |item| classes.id(item).unwrap_or_default() as usize;
        let (mut left, mut scored) = (vec![0; classes.names().len()], Vec::new());
        items.iter().for_each(|&item| left[class(item)] += 1);
        for item in shuffled(&items, items.len(), Rng::new(seed).fork(STREAM)) {
            if scored.len() < count && left[class(item)] > 1 {
                left[class(item)] -= 1;
                scored.push(item);
            }
        }
        scored.sort_unstable();
        let training =
            items.into_iter().filter(|item| scored.binary_search(item).is_err()).collect();
        Self { training, scored, split: "held-out" }
    }

    pub fn data(&self, spool: &Arc<Spool>, classes: &Numbering) -> Result<Data> {
        let labels = |items: &[usize]| {
            Labels::new(
                items.iter().flat_map(|&it| classes.id(it)).collect(),
                classes.names().into(),
            )
        };
        let (all, split) = match self.scored.is_empty() {
            true => (&self.training, "training"),
            false => (&self.scored, self.split),
        };
        let bytes = all.len() * spool.shape().iter().product::<usize>();
        let some: Vec<_> = all.iter().copied().step_by(bytes.div_ceil(SCORED_BYTES)).collect();
        let scored =
            Split { coarse: Labelled::new(spool.select(&some)?, labels(&some)?)?, fine: None };
        let (spool, items) = (spool.clone(), self.training.clone());
        Ok(Data::Spooled {
            training: Spooled { spool, labels: labels(&items)?, items },
            scored,
            split,
        })
    }

    /// How the network's `predicted` classes of all the items fare on those that it has not seen.
    pub fn held_out(&self, classes: &Numbering, predicted: &[u32]) -> Option<HeldOut> {
        let (items, split) = (self.scored.len(), self.split);
        let right = self.scored.iter().filter(|&&it| classes.id(it) == Some(predicted[it])).count();
        (items > 0).then(|| HeldOut { split, items, coarse_accuracy: right as f64 / items as f64 })
    }

    /// What each of so many items was used for.
    pub fn column(&self, items: usize) -> Column {
        let mut uses = vec![""; items];
        self.training.iter().for_each(|&item| uses[item] = "training");
        self.scored.iter().for_each(|&item| uses[item] = self.split);
        uses.into_iter().collect()
    }
}
