//! The kinds of encoder that gsmax can load. A new one is a module and a line in a list here.

use std::path::{Path, PathBuf};

use gsmax_core::Device;
use gsmax_nn::Tensors;
use gsmax_observe::Observer;
use serde_json::Value;

use crate::{Encoder, Error, Result, StoredEncoder, classifier, hub, resnet};

/// Makes an encoder from what it [stored](Encoder::store).
type Restore = fn(&Device, &Value, &Tensors) -> Result<Box<dyn Encoder>>;
/// Makes one from a published file of weights, given its name and the side of a picture. A file of
/// another family gives [`Error::Weights`].
type Import = fn(&Device, &Path, &str, usize) -> Result<Box<dyn Encoder>>;

const FAMILIES: [(&str, Restore, Option<Import>); 2] = [
    (resnet::FAMILY, resnet::restore, Some(resnet::import)),
    (classifier::FAMILY, classifier::restore, None),
];

/// Short names, each with the owner and the name of its model on the hub.
const SHORT_NAMES: [[&str; 3]; 2] =
    [["resnet18", "timm", "resnet18.a1_in1k"], ["resnet50", "timm", "resnet50.a1_in1k"]];

/// The hub's name for a short one, the absolute path of a file, or else `name` itself.
pub fn full_name(name: &str) -> String {
    match SHORT_NAMES.iter().find(|[short, _, model]| [*short, *model].contains(&name)) {
        Some([_, owner, model]) => format!("{owner}/{model}"),
        None if Path::new(name).is_file() => {
            std::path::absolute(name).map_or(name.into(), |path| path.display().to_string())
        }
        None => name.into(),
    }
}

/// A pretrained network for square pictures of so many `pixels` a side. `name` is `resnet18`,
/// `resnet50`, a model on the Hugging Face hub, or a safetensors file.
pub fn pretrained(
    device: &Device,
    name: &str,
    pixels: usize,
    observer: &dyn Observer,
) -> Result<Box<dyn Encoder>> {
    let name = &full_name(name);
    let (path, mut refusal) = (locate(name, observer)?, None);
    for import in FAMILIES.into_iter().filter_map(|(.., import)| import) {
        match import(device, &path, name, pixels) {
            Err(error @ Error::Weights { .. }) => refusal = refusal.or(Some(error)),
            outcome => return outcome,
        }
    }
    Err(refusal.unwrap_or_else(|| Error::UnknownBackbone(name.into())))
}

/// The encoder that a model file holds.
pub fn restore(
    device: &Device,
    stored: &StoredEncoder,
    tensors: &Tensors,
) -> Result<Box<dyn Encoder>> {
    let StoredEncoder { family, settings } = stored;
    match FAMILIES.iter().find(|(name, ..)| name == family) {
        Some((_, restore, _)) => restore(device, settings, tensors),
        None => Err(Error::Stored(format!("its encoder is a {family:?}, which this gsmax lacks"))),
    }
}

fn locate(name: &str, observer: &dyn Observer) -> Result<PathBuf> {
    let is_word = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
    };
    match name.split_once('/') {
        _ if Path::new(name).is_file() => Ok(name.into()),
        Some((owner, model))
            if is_word(owner) && is_word(model) && !model.ends_with(".safetensors") =>
        {
            hub::fetch(name, observer)
        }
        _ => Err(Error::UnknownBackbone(name.into())),
    }
}
