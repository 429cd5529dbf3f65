//! The kinds of encoder that gsmax can load. A new one is a module and a line in a list here.

use std::path::Path;

use gsmax_core::Device;
use gsmax_nn::Tensors;
use gsmax_observe::Observer;
use serde_json::Value;

use crate::config::Config;
use crate::request::Request;
use crate::source::Source;
use crate::{
    Encoder, Error, Precision, Result, StoredEncoder, bert, classifier, resnet, scaler, vit,
};

/// Makes an encoder from what it [stored](Encoder::store).
type Restore = fn(&Device, &Value, &Tensors) -> Result<Box<dyn Encoder>>;
/// Makes one from a published model, whose `model_type` is one of these. timm's have none.
type Import = (&'static [&'static str], fn(&Request) -> Result<Box<dyn Encoder>>);

const FAMILIES: [(&str, Restore, Option<Import>); 5] = [
    (vit::FAMILY, vit::restore, Some((&["dinov2", "vit"], vit::import))),
    (bert::FAMILY, bert::restore, Some((&["bert"], bert::import))),
    (resnet::FAMILY, resnet::restore, Some((&["", "timm_wrapper"], resnet::import))),
    (classifier::FAMILY, classifier::restore, None),
    (scaler::FAMILY, scaler::restore, None),
];

/// Short names, each with the owner and the name of its model on the hub.
const SHORT_NAMES: [[&str; 3]; 6] = [
    ["dinov2-small", "facebook", "dinov2-small"],
    ["dinov2-base", "facebook", "dinov2-base"],
    ["minilm", "sentence-transformers", "all-MiniLM-L6-v2"],
    ["multilingual", "sentence-transformers", "paraphrase-multilingual-MiniLM-L12-v2"],
    ["resnet18", "timm", "resnet18.a1_in1k"],
    ["resnet50", "timm", "resnet50.a1_in1k"],
];

/// The hub's name for a short one, the absolute path of a file or folder, or else `name` itself.
pub fn full_name(name: &str) -> String {
    match SHORT_NAMES
        .iter()
        .find(|[short, _, model]| [short, model].iter().any(|it| it.eq_ignore_ascii_case(name)))
    {
        Some([_, owner, model]) => format!("{owner}/{model}"),
        None if Path::new(name).exists() => {
            std::path::absolute(name).map_or(name.into(), |path| path.display().to_string())
        }
        None => name.into(),
    }
}

/// A pretrained network. `name` is `dinov2-small`, `dinov2-base`, `minilm`, `multilingual`,
/// `resnet18`, `resnet50`, a model on the Hugging Face hub, a folder in the hub's layout, or a
/// ResNet's safetensors file. Pictures are squares of so many `pixels` a side, or else of
/// the size that suits the network.
pub fn pretrained(
    device: &Device,
    name: &str,
    pixels: Option<usize>,
    precision: Precision,
    observer: &dyn Observer,
) -> Result<Box<dyn Encoder>> {
    let name = &full_name(name);
    let import = || {
        let source = Source::new(name, observer)?;
        let config = config_of(&source)?;
        let kind = config.find::<String>("model_type")?.unwrap_or_default();
        let mut imports = FAMILIES.into_iter().filter_map(|(.., import)| import);
        let (_, import) = imports
            .find(|it| it.0.contains(&&*kind))
            .ok_or_else(|| config.refusal("model_type"))?;
        import(&Request { device, source, config, pixels, precision })
    };
    import().map_err(|error| match error {
        Error::Unfit(cause) => Error::Backbone { name: name.clone(), cause },
        error => error,
    })
}

/// Whether the [pretrained] network of this name is a transformer, which needs none of its weights.
pub fn is_transformer(name: &str, observer: &dyn Observer) -> Result<bool> {
    Ok(config_of(&Source::new(&full_name(name), observer)?)?
        .find::<usize>("num_attention_heads")?
        .is_some())
}

fn config_of(source: &Source) -> Result<Config> {
    // These two are known to be plain, so their weights are all that a cache needs to hold.
    let is_plain = ["resnet18", "resnet50"].map(full_name).iter().any(|it| it == source.name);
    if is_plain { Config::parse("", None) } else { source.config("config.json") }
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
        None => Err(Error::unfit(format!("its encoder is a {family:?}, which this gsmax lacks"))),
    }
}
