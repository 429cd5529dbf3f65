//! Trains the backbone further on the items, and gives what the search then needs.

use std::collections::HashMap;

use gsmax_analysis::Rows;
use gsmax_core::Device;
use gsmax_data::{Items, Numbering};
use gsmax_encode::{Encoder, full_name, is_transformer};
use gsmax_observe::Observer;
use gsmax_train::{Override, Recipe};
use gsmax_tune::{FirstSearch, Tuning};

use crate::examples::Examples;
use crate::settings::NO_BACKBONE;
use crate::{Discover, Error, Result, Tune, accuracy};

impl Discover {
    /// [`Tune::On`] and the recipe `images` ask for the same. This gives a transformer the settings of the
    /// first, and a ResNet those of the second.
    pub(crate) fn with_tuning(&self, items: &Items, observer: &dyn Observer) -> Result<Self> {
        let (tune, holds) = (self.tune.unwrap_or_default(), items.content().noun());
        let refuse = |cause| Err(Error::Setting { name: "tune", cause });
        if let Some(recipe) = &self.training {
            return match recipe.pretrained().filter(|_| self.backbone.is_none()) {
                _ if tune == Tune::Off => refuse("is off, but a recipe trains the network".into()),
                Some(name) if is_transformer(name, observer)? => {
                    self.tuning_in_place_of(recipe, name)
                }
                _ => Ok(Self { tune: None, ..self.clone() }),
            };
        }
        match (tune, self.backbone.as_deref()) {
            (_, Some(NO_BACKBONE)) => Ok(Self { tune: None, ..self.clone() }),
            (Tune::On, _) if !items.features().is_empty() => {
                refuse(format!("applies to images and texts, but the input holds {holds}"))
            }
            (Tune::On, Some(name))
                if !items.content().is_text() && !is_transformer(name, observer)? =>
            {
                let training = Some(recipe_for(name)?);
                Ok(Self { training, backbone: None, tune: None, ..self.clone() })
            }
            (Tune::Auto, _) => {
                let tune = if items.content().is_text() { Tune::On } else { Tune::Off };
                Ok(Self { tune: Some(tune), ..self.clone() })
            }
            _ => Ok(self.clone()),
        }
    }

    /// For a `recipe` whose network is the transformer of this `name`.
    fn tuning_in_place_of(&self, recipe: &Recipe, name: &str) -> Result<Self> {
        let (usual, epochs) = (recipe_for(name)?, recipe.epochs());
        // A tuning mirrors no picture in any case.
        let allowed = [
            Override::new("epochs", epochs),
            Override::new("seed", recipe.seed()),
            Override::new("augment.flip", false),
        ];
        if usual.with(&allowed)? != recipe.with(&allowed)? {
            let cause =
                "is a transformer, which takes no setting of a recipe but the epochs".into();
            return Err(Error::Setting { name: "backbone", cause });
        }
        let epochs = self.epochs.or((epochs != usual.epochs()).then_some(epochs));
        let (backbone, tune) = (Some(name.into()), Some(Tune::On));
        Ok(Self { training: None, backbone, tune, epochs, ..self.clone() })
    }

    /// Tunes the `encoder`, if these settings, which are resolved, ask for that.
    pub(crate) fn tuned(
        &self,
        device: &Device,
        encoder: &mut dyn Encoder,
        items: &mut Items,
        observer: &dyn Observer,
    ) -> Result<Option<FirstSearch>> {
        if self.tune != Some(Tune::On) {
            return Ok(None);
        }
        items.survey(observer);
        let search = self.searcher(&Numbering::new(items.labels()))?;
        let examples = Examples::among(items).at(|item| items.row(item));
        Ok(Tuning { search, examples, rounds: self.epochs, seed: self.seed }
            .run(device, encoder, items, observer)?)
    }
}

/// The recipe that trains the ResNet of this `name` further.
fn recipe_for(name: &str) -> Result<Recipe> {
    let network = Override::new("network.pretrained", format!("{:?}", full_name(name)));
    Ok(Recipe::load("images", &[network])?)
}

/// The place of each item of the `first` search among the `labelled` items.
pub(crate) fn places(first: &FirstSearch, items: &Items, labelled: &[usize]) -> Result<Vec<u32>> {
    let places: HashMap<_, _> = labelled.iter().map(|&item| items.row(item)).zip(0..).collect();
    let found = first.rows.iter().map(|row| places.get(row).copied()).collect::<Option<_>>();
    Ok(found.ok_or(gsmax_encode::Error::Changed)?)
}

/// How well the features told the classes apart before they were fitted to them.
pub(crate) fn untuned_accuracy(
    first: &FirstSearch,
    places: &[u32],
    labels: &[u32],
    seed: u64,
) -> Result<Option<f64>> {
    let features = Rows::new(&first.features, first.features.len() / places.len())?;
    let labels: Vec<_> = places.iter().map(|&at| labels[at as usize]).collect();
    Ok(accuracy::by_neighbours(features, &labels, seed)?)
}
