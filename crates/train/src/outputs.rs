//! What a training run leaves in its folder.

use gsmax_analysis::Agreement;
use gsmax_data::{Labels, Split};
use gsmax_encode::Evaluation;
use gsmax_report::{Assignment, Assignments, Results};
use gsmax_run::{Epoch, Fingerprints, Folder, Model, Outcome};
use serde::Serialize;

use crate::inspection::Inspection;
use crate::{Fitted, Recipe, Result, Scoring, best_images};

/// The contents of `metrics.json`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// The hardware and the kernels.
    pub device: String,
    /// Over all the epochs, the first steps included; 0 if there were none.
    pub images_per_second: f64,
    /// From the start of the run.
    pub seconds_to_end_of_training: f64,
    /// Which items were scored: `test`, `validation`, `held-out` or `training`.
    pub split: &'static str,
    /// The scores.
    #[serde(flatten)]
    pub scoring: Scoring,
}

pub(crate) struct Outputs<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) scored: &'a Split,
    /// What the network makes of those items.
    pub(crate) evaluation: &'a Evaluation,
    pub(crate) metrics: &'a Metrics,
    pub(crate) data: Fingerprints,
}

impl Outputs<'_> {
    pub(crate) fn write(
        self,
        folder: Folder,
        Fitted { classifier, epochs }: &mut Fitted,
    ) -> Result<()> {
        let Self { recipe, scored, evaluation, metrics, data } = self;
        let (images, labels) = (scored.coarse.images(), scored.coarse.labels());
        let (known, calibration) =
            (labels.ids().iter().copied().map(Some), metrics.scoring.ground_calibration);
        let placements = evaluation.logits(&classifier.head)?.place(
            known,
            &evaluation.predicted,
            calibration,
        )?;
        let model = Model::trained(labels.names(), classifier, calibration, data)?;

        let results = Results {
            title: recipe.title(),
            items: &format!("{} image", metrics.split),
            split: metrics.split,
            labels,
            groups: &classifier.head.groups.clone(),
            placements: &placements,
            fine: scored.fine.iter().flat_map(names).collect(),
            scores: metrics.scoring.agreement.map(Agreement::rows),
            stability: &[],
            doubts: Vec::new(),
            alternatives: Vec::new(),
            warnings: Vec::new(),
            epochs: Epoch::curves(epochs),
            filters: classifier.settings.first_layer(&model.tensors)?,
            seed: recipe.seed,
        };
        let row = &|item: usize| {
            let label = &*labels.names()[labels.ids()[item] as usize];
            Assignment::new(item.to_string(), Some(label), &placements[item], labels.names())
        };
        let outcome = Outcome {
            model,
            epochs,
            tuning: classifier.device.backend().tuning(),
            assignments: Assignments { len: placements.len(), row, items: None, names: None },
            features: None,
            best_images: Some((images, best_images::panels(&metrics.scoring.findings))),
        };
        let mut inspection = Inspection { classifier, images, seed: recipe.seed };
        folder.finish(outcome, metrics, |model| Ok(results.report(&model.0, &mut inspection)?))
    }
}

fn names(labels: &Labels) -> impl Iterator<Item = Option<&str>> {
    labels.ids().iter().map(|&id| Some(&*labels.names()[id as usize]))
}
