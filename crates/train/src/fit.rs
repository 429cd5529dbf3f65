//! From a recipe and a data set to a trained network, with no files.

use gsmax_core::Device;
use gsmax_data::Split;
use gsmax_datasets::Dataset;
use gsmax_encode::Classifier;
use gsmax_nn::Design;
use gsmax_observe::Observer;
use gsmax_run::Epoch;

use crate::checkpoint::Origin;
use crate::data::Training;
use crate::epochs::Epochs;
use crate::setup::Setup;
use crate::team::require_same;
use crate::trainer::Trainer;
use crate::{Data, Fault, Recipe, Result, Team, supervised};

/// A trained network, and how its training went.
#[non_exhaustive]
pub struct Fitted {
    /// The network, on the device that it was trained on.
    pub classifier: Classifier,
    /// A record of each epoch.
    pub epochs: Vec<Epoch>,
}

/// Trains a network on `data`, and writes nothing. The observer may stop it.
pub fn fit(
    recipe: &Recipe,
    device: &Device,
    data: impl Into<Data>,
    observer: &dyn Observer,
) -> Result<Fitted> {
    fit_any(None, recipe, device, data.into(), observer)
}

/// As [`fit`], with a body of your own `design` in place of the recipe's network.
pub fn fit_design(
    design: Design,
    recipe: &Recipe,
    device: &Device,
    data: impl Into<Data>,
    observer: &dyn Observer,
) -> Result<Fitted> {
    fit_any(Some(design), recipe, device, data.into(), observer)
}

fn fit_any(
    design: Option<Design>,
    recipe: &Recipe,
    device: &Device,
    data: Data,
    observer: &dyn Observer,
) -> Result<Fitted> {
    let recipe = &recipe.resolved(&data, device);
    let setup = Setup { recipe, device, design, preprocessing: None, observer };
    let Prepared { mut trainer, mut epochs, scored, .. } = Prepared::new(setup, data, &())?;
    epochs.train(&mut trainer, None)?;
    Ok(Fitted { classifier: trainer.finish(&scored.coarse)?.0, epochs: epochs.journal.epochs })
}

/// Takes a part in the run that the team's leader [executes](crate::Run::lead), on the same `data`.
pub fn assist(team: &dyn Team, device: &Device, data: impl Into<Data>) -> Result<()> {
    let recipe = &Recipe::default().of_leader(team)?;
    let setup = Setup { recipe, device, design: None, preprocessing: None, observer: &() };
    let Prepared { mut trainer, mut epochs, .. } = Prepared::new(setup, data.into(), team)?;
    epochs.train(&mut trainer, None)
}

/// A training that is ready for its first step.
pub(crate) struct Prepared<'a> {
    pub(crate) trainer: Trainer<'a>,
    pub(crate) epochs: Epochs<'a>,
    /// The items that are kept for scoring, and what they are.
    pub(crate) scored: Split,
    pub(crate) split: &'static str,
}

impl<'a> Prepared<'a> {
    /// The recipe is resolved.
    pub(crate) fn new(setup: Setup<'a>, data: Data, team: &'a dyn Team) -> Result<Self> {
        let Setup { recipe, observer, .. } = setup;
        let (training, labels, scored, split) = match data {
            Data::Set(set) => divided(recipe, set)?,
            Data::Spooled { .. } if recipe.is_supervised() => {
                return Err(supervised::no_fine_labels().into());
            }
            Data::Spooled { training, scored, split } => {
                let labels = training.labels.ids().to_vec();
                (Training::Spooled(training), labels, scored, split)
            }
        };
        let groups = recipe.groups(scored.coarse.labels().names().len())?;
        let origin = Origin { recipe: recipe.to_toml(), data: training.fingerprint()? };
        require_same(team, "training data", origin.data)?;
        let epochs = Epochs::new(origin, labels, &scored.coarse, groups.width(), observer)?;
        Ok(Self { trainer: Trainer::new(setup, training, groups, team)?, epochs, scored, split })
    }
}

/// What is trained on, its coarse labels, what is scored, and the name of that.
fn divided(
    recipe: &Recipe,
    Dataset { mut train, test, .. }: Dataset,
) -> Result<(Training, Vec<u32>, Split, &'static str)> {
    let (scored, split) = match recipe.data.hold_out {
        0 if test == train => (test, "training"),
        0 => (test, "test"),
        count => (train.hold_out(count).map_err(Fault::of("data.hold_out"))?, "held-out"),
    };
    if let Some(limit) = recipe.data.limit {
        train.truncate(limit);
    }
    let labels = train.coarse.labels().ids().to_vec();
    let train = match recipe.is_supervised() {
        true => {
            let groups = recipe.groups(train.coarse.labels().names().len())?;
            supervised::label_with_neurons(train, &groups)?
        }
        false => train.coarse,
    };
    Ok((Training::Resident(train), labels, scored, split))
}
