//! `model.safetensors`.

use gsmax_data::Labelled;
use serde_json::json;

use crate::model::Model;
use crate::weights::Weights;
use crate::{Recipe, Result};

/// The version of the format.
pub const VERSION: u32 = 1;

/// The file's bytes. `data` gives the names of the coarse classes and the shape of an image.
pub(crate) fn encode(model: &Model, recipe: &Recipe, data: &Labelled) -> Result<Vec<u8>> {
    let Model { device, parameters, head, preprocessing, .. } = model;
    let description = json!({
        "classes": data.labels().names(),
        "groups": head.groups.ranges().map(|range| range.len()).collect::<Vec<_>>(),
        "image": data.images().shape(),
        "standardisation": preprocessing.standardisation,
        "whitening": recipe.data.whitening,
        "flip_scored": recipe.augment.flip_scored,
        "batch": model.batch,
        "precision": recipe.precision,
        "network": recipe.network,
        "head": recipe.head,
    });
    let weights = Weights::download(device, parameters)?;
    let mut tensors = weights.tensors(parameters.layout());
    preprocessing.add_to(&mut tensors);
    Ok(tensors.encode(VERSION, description))
}
