//! What a trained model found in items that it has not seen.

use gsmax_analysis::{Agreement, Calibration, Classes};
use gsmax_core::Result;
use gsmax_data::Split;
use gsmax_encode::Evaluation;
use gsmax_nn::Head;
use serde::Serialize;

/// How many of its items each neuron is shown by.
const BEST_ITEMS: usize = 10;

/// The scores of a run.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Scoring {
    /// The number of items scored.
    pub items: usize,
    /// The fraction of them whose coarse class was predicted.
    pub coarse_accuracy: f64,
    /// The number of neurons.
    pub neurons: usize,
    /// How many win at least 1% of their class's items.
    pub neurons_alive: usize,
    /// Agreement with the fine labels, where there are any.
    #[serde(flatten)]
    pub agreement: Option<Agreement>,
    /// From log-odds to a ground probability, as fitted on these items.
    pub ground_calibration: Calibration,
    /// What each neuron found.
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

/// The items that one neuron wins inside its class.
#[derive(Debug, Clone)]
pub struct Finding {
    /// The name of its coarse class.
    pub class: String,
    /// How many items it wins.
    pub items: usize,
    /// The name of their commonest fine class, and its fraction of them.
    pub commonest: Option<(String, f64)>,
    /// Those that excite it most.
    pub best_items: Vec<usize>,
}

impl Scoring {
    pub(crate) fn new(
        head: &Head,
        evaluation: &Evaluation,
        split: &Split,
        seed: u64,
    ) -> Result<Self> {
        let (coarse, logits) = (split.coarse.labels(), evaluation.logits(head)?);
        let classes = Classes::new(&head.groups, coarse.ids(), &evaluation.predicted)?;
        let choices = classes.strongest(&logits)?;
        let best_items = logits.best_items(coarse.ids(), BEST_ITEMS)?;
        let mut findings: Vec<_> = (choices.neurons().iter().zip(best_items))
            .map(|(neuron, best_items)| Finding {
                class: coarse.names()[neuron.class].clone(),
                items: neuron.items,
                commonest: None,
                best_items,
            })
            .collect();

        let mut agreement = None;
        if let Some(fine) = &split.fine {
            for (finding, vote) in findings.iter_mut().zip(choices.votes(fine.ids())?) {
                finding.commonest =
                    vote.map(|it| (fine.names()[it.fine as usize].clone(), it.share));
            }
            let all: Vec<_> = (0..split.coarse.len()).collect();
            let (features, fine) = (evaluation.features()?, (&all[..], fine.ids()));
            agreement = Some(Agreement::new(&choices, &classes, features, fine, seed)?);
        }
        Ok(Self {
            items: split.coarse.len(),
            coarse_accuracy: classes.accuracy(),
            neurons: findings.len(),
            neurons_alive: choices.alive(),
            agreement,
            ground_calibration: Calibration::fit(&logits, coarse.ids())?,
            findings,
        })
    }
}
