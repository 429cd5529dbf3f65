//! What a training run leaves in its folder.

use gsmax_analysis::{Agreement, Halves, Rows};
use gsmax_core::rng::Rng;
use gsmax_data::{Labels, Split};
use gsmax_edits::Edits;
use gsmax_encode::Evaluation;
use gsmax_report::{Results, Shown};
use gsmax_run::{
    Epoch, Fingerprints, Folder, GsmaxLayer, Inspection, Model, Outcome, Placed, Subjects, files,
};
use serde::Serialize;

use crate::subjects::Scored;
use crate::{Fitted, Recipe, Result, Scoring, best_images, stability};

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
        let calibration = metrics.scoring.ground_calibration;
        let mut model = Model::trained(labels.names(), classifier, calibration, data)?;
        let mut layer = GsmaxLayer::new(&model, &classifier.device)?;
        let known: Vec<_> = labels.ids().iter().copied().map(Some).collect();
        let mut placements = layer.place(&evaluation.features, &known)?;
        let features =
            Rows::new(&evaluation.features, evaluation.features.len() / placements.len())?;
        // A model that an earlier start has written stays, and the parts must be its own.
        let halves = match folder.read(files::MODEL)? {
            Some(bytes) => {
                Model::decode(&folder.path(files::MODEL), &bytes)?.halves(features.width())?
            }
            None => {
                let neurons: Vec<_> = placements.iter().map(|it| it.subclass).collect();
                Halves::fit(
                    features,
                    &neurons,
                    classifier.head.groups.width(),
                    Rng::new(recipe.seed),
                )
            }
        };
        halves.divide(features, &mut placements);
        model.set_halves(&halves);
        let layout = model.layout();

        let results = Results {
            title: recipe.title(),
            items: &format!("{} image", metrics.split),
            split: metrics.split,
            labels,
            groups: &classifier.head.groups.clone(),
            numbers: layout.numbers(),
            tree: Default::default(),
            foreign: &[],
            placements: &placements,
            fine: scored.fine.iter().flat_map(names).collect(),
            scores: metrics.scoring.agreement.map(Agreement::rows),
            unlabelled: &[],
            accuracy: Some(metrics.scoring.coarse_accuracy).filter(|_| metrics.split != "training"),
            stability: stability::of_neurons(
                features,
                &placements,
                &classifier.head.groups,
                Rng::new(recipe.seed),
            ),
            doubts: Vec::new(),
            alternatives: Vec::new(),
            warnings: Vec::new(),
            changes: Vec::new(),
            failures: None,
            describer: None,
            feature_names: Vec::new(),
            epochs: Epoch::curves(epochs),
            filters: classifier.settings.first_layer(&model.tensors)?,
            seed: recipe.seed,
        };
        let tuning = classifier.device.backend().tuning();
        let subjects = &Scored { images, features };
        let mut inspection =
            Inspection { subjects, encoder: Some(classifier), layer, seed: recipe.seed };
        let placed = &Placed {
            ids: (0..images.len()).map(|item| subjects.name(item)).collect(),
            marks: (0..images.len()).map(|item| subjects.checksum(item)).collect(),
            are_labelled: vec![true; images.len()],
            placements: placements.clone(),
        };
        let outcome = Outcome {
            model,
            epochs,
            tuning,
            placed,
            items: None,
            names: Edits::none(layout.clone()),
            shown: Shown::default(),
            slices: None,
            features: None,
            best_images: Some((images, best_images::panels(&metrics.scoring.findings))),
        };
        folder.finish(outcome, metrics, |model| Ok(results.report(&model.0, &mut inspection)?))
    }
}

fn names(labels: &Labels) -> impl Iterator<Item = Option<&str>> {
    labels.ids().iter().map(|&id| Some(&*labels.names()[id as usize]))
}
