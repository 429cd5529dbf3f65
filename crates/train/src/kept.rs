//! `whitening.safetensors`, which spares a run that is resumed from fitting its whitening again.

use gsmax_encode::{Preprocessing, Standardisation};
use gsmax_nn::Tensors;
use gsmax_run::files::{MODEL, WHITENING};
use gsmax_run::{Error, Folder, Model, Result, TensorFile};
use serde::Deserialize;

use crate::Recipe;

const VERSION: u32 = 1;

/// The whitening in a run's folder, if its recipe has one. A finished run's is in its model.
pub(crate) fn read(folder: &Folder, recipe: &Recipe) -> Result<Option<Preprocessing>> {
    let restore = |name, tensors: &Tensors, standardisation| {
        let restored = Preprocessing::read(tensors, recipe.data.whitening, standardisation);
        restored.map(Some).map_err(|cause| Error::damaged(&folder.path(name), cause))
    };
    if recipe.data.whitening.is_none() {
        Ok(None)
    } else if let Some(bytes) = folder.read(WHITENING)? {
        let path = &folder.path(WHITENING);
        let TensorFile { description, tensors, .. } = TensorFile::decode(path, &bytes, VERSION)?;
        let described = Standardisation::deserialize(description);
        restore(WHITENING, &tensors, described.map_err(|it| Error::damaged(path, it))?)
    } else if let Some(bytes) = folder.read(MODEL)?
        && let model = Model::decode(&folder.path(MODEL), &bytes)?
        && let Some(network) = model.network().filter(|network| network.whitening.is_some())
    {
        restore(MODEL, &model.tensors, network.standardisation)
    } else {
        Ok(None)
    }
}

pub(crate) fn encode(preprocessing: &Preprocessing) -> Vec<u8> {
    let mut tensors = Tensors::default();
    preprocessing.add_to(&mut tensors);
    TensorFile::encode(VERSION, &preprocessing.standardisation, &tensors)
}
