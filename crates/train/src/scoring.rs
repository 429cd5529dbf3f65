//! What a trained model found in items that it has not seen.

use gsmax_analysis::{Calibration, Classes, Placement, Scores};
use gsmax_core::Result;
use gsmax_data::{Labels, Split};
use gsmax_report::Assignment;
use serde::Serialize;

use crate::head::Head;
use crate::model::Evaluation;

/// How many of its items each neuron is shown by.
const BEST_ITEMS: usize = 10;

/// The scores of a run.
#[derive(Debug, Clone, Serialize)]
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
    ground_calibration: Calibration,
    /// What each neuron found.
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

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
            let baselines = Baselines {
                kmeans: classes.kmeans(evaluation.features()?, seed)?.scores(fine.ids())?,
                random: classes.random(seed).scores(fine.ids())?,
            };
            agreement = Some(Agreement { fine: choices.scores(fine.ids())?, baselines });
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

    pub(crate) fn placements(
        &self,
        head: &Head,
        evaluation: &Evaluation,
        labels: &Labels,
    ) -> Result<Vec<Placement>> {
        let labels = labels.ids().iter().copied().map(Some);
        evaluation.logits(head)?.place(labels, &evaluation.predicted, self.ground_calibration)
    }
}

impl Agreement {
    /// The scores of the neurons, of k-means and of chance.
    pub fn rows(self) -> [Scores; 3] {
        [self.fine, self.baselines.kmeans, self.baselines.random]
    }
}

/// A row of `assignments.csv` for each item.
pub(crate) fn assignments<'a>(
    placements: &[Placement],
    labels: &'a Labels,
) -> impl Iterator<Item = Assignment<'a>> {
    let name = |class: u32| labels.names()[class as usize].as_str();
    placements.iter().enumerate().map(move |(item, placement)| Assignment {
        item: item.to_string(),
        label: Some(name(labels.ids()[item])),
        predicted: name(placement.predicted),
        subclass: placement.subclass,
        confidence: placement.confidence,
        ground: placement.ground,
    })
}
