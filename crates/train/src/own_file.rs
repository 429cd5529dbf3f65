//! Saves and loads a network whose body is of the user's own design.

use std::fs;
use std::path::Path;

use gsmax_core::Device;
use gsmax_encode::Classifier;
use gsmax_nn::Design;
use gsmax_run::{Error, Model, write_whole};

use crate::Result;

/// Writes a network's weights, head and preprocessing as a model file, whole or not at all.
pub fn save(classifier: &Classifier, path: impl AsRef<Path>) -> Result<()> {
    let bytes = Model::of_network(classifier)?.encode();
    Ok(write_whole(path.as_ref(), &mut |file| file.write_all(&bytes))?)
}

/// Reads what [`save`] wrote for a body of this `design`, on any device.
pub fn load(design: Design, device: &Device, path: impl AsRef<Path>) -> Result<Classifier> {
    let path = path.as_ref();
    let model = Model::decode(path, &fs::read(path).map_err(Error::at(path))?)?;
    let settings =
        model.network().ok_or_else(|| Error::damaged(path, "it holds no trained network"))?;
    Classifier::restore_design(Some(design), device, settings, &model.tensors).map_err(|error| {
        match error {
            gsmax_encode::Error::Unfit(cause) => {
                let cause = format!("it is of another design: {cause}");
                gsmax_data::Error::File { path: path.into(), cause }.into()
            }
            other => other.into(),
        }
    })
}
