//! From a recipe and a data set to a trained network, with no files.

use gsmax_core::Device;
use gsmax_data::{Dataset, Split};
use gsmax_encode::Classifier;
use gsmax_observe::Observer;
use gsmax_run::Epoch;

use crate::checkpoint::{Origin, fingerprint};
use crate::epochs::Epochs;
use crate::journal::Journal;
use crate::trainer::Trainer;
use crate::{Fault, Recipe, Result, supervised};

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
    data: Dataset,
    observer: &dyn Observer,
) -> Result<Fitted> {
    let recipe = recipe.resolved(&data, device);
    let Prepared { mut trainer, mut epochs, scored } =
        Prepared::new(&recipe, device, data, observer)?;
    epochs.train(&mut trainer, None)?;
    Ok(Fitted { classifier: trainer.finish(&scored.coarse)?.0, epochs: epochs.journal.epochs })
}

/// A training that is ready for its first step.
pub(crate) struct Prepared<'a> {
    pub(crate) trainer: Trainer,
    pub(crate) epochs: Epochs<'a>,
    /// The items that are kept for scoring.
    pub(crate) scored: Split,
}

impl<'a> Prepared<'a> {
    /// The recipe is resolved.
    pub(crate) fn new(
        recipe: &Recipe,
        device: &Device,
        data: Dataset,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let Dataset { mut train, test, .. } = data;
        let scored = match recipe.data.hold_out {
            0 => test,
            count => train.hold_out(count).map_err(Fault::of("data.hold_out"))?,
        };
        if let Some(limit) = recipe.data.limit {
            train.truncate(limit);
        }
        let labels = train.coarse.labels().ids().to_vec();
        let groups = recipe.groups(train.coarse.labels().names().len())?;
        let train = match recipe.is_supervised() {
            true => supervised::label_with_neurons(train, &groups)?,
            false => train.coarse,
        };
        let origin = Origin { recipe: recipe.to_toml(), data: fingerprint(&train) };
        let epochs =
            Epochs { origin, journal: Journal::default(), labels, observer, alive: groups.width() };
        Ok(Self { trainer: Trainer::new(device, recipe, &train, groups)?, epochs, scored })
    }
}
