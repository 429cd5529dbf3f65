//! The file of a network whose body is of the user's own design.

use std::fs;
use std::path::Path;

use gsmax_core::Device;
use gsmax_encode::{Classifier, ClassifierSettings};
use gsmax_nn::Design;
use gsmax_run::{Error, TensorFile, write_whole};
use serde::Deserialize;

use crate::Result;

const VERSION: u32 = 1;

/// Writes a network's weights, head and preprocessing as a safetensors file, whole or not at all.
pub fn save(classifier: &Classifier, path: impl AsRef<Path>) -> Result<()> {
    let bytes = TensorFile::encode(VERSION, &classifier.settings, &classifier.tensors()?);
    Ok(write_whole(path.as_ref(), &mut |file| file.write_all(&bytes))?)
}

/// Reads what [`save`] wrote for a body of this `design`, on any device.
pub fn load(design: Design, device: &Device, path: impl AsRef<Path>) -> Result<Classifier> {
    let path = path.as_ref();
    let TensorFile { description, tensors, .. } =
        TensorFile::decode(path, &fs::read(path).map_err(Error::at(path))?, VERSION)?;
    let settings =
        ClassifierSettings::deserialize(description).map_err(|it| Error::damaged(path, it))?;
    Classifier::restore_design(Some(design), device, settings, &tensors).map_err(
        |error| match error {
            gsmax_encode::Error::Unfit(cause) => {
                let cause = format!("it is of another design: {cause}");
                gsmax_data::Error::File { path: path.into(), cause }.into()
            }
            other => other.into(),
        },
    )
}
