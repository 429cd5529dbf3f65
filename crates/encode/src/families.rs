//! The kinds of encoder that gsmax can load. A new one is a module and a line in a list here.

use gsmax_core::Device;
use gsmax_nn::Tensors;
use gsmax_observe::{Event, Observer};
use serde_json::Value;

use crate::catalogue::{full_name, is_sound_in_8_bits, parts};
use crate::config::Config;
use crate::request::Request;
use crate::source::Source;
use crate::{
    Encoder, Error, Input, Precision, Result, StoredEncoder, classifier, joined, resnet, scaler,
    text, vit,
};

/// Makes an encoder from what it [stored](Encoder::store).
type Restore = fn(&Device, &Value, &Tensors) -> Result<Box<dyn Encoder>>;
/// Makes one from a published model, whose `model_type` is one of these. timm's have none.
type Import = (&'static [&'static str], fn(&Request) -> Result<Box<dyn Encoder>>);

const RESNETS: &[&str] = &["", "timm_wrapper"];
/// Those for pictures come before those for texts.
const FAMILIES: [(&str, Restore, Option<Import>); 6] = [
    (vit::FAMILY, vit::restore, Some((&["dinov2", "vit", "siglip"], vit::import))),
    (text::FAMILY, text::restore, Some((text::TYPES, text::import))),
    (resnet::FAMILY, resnet::restore, Some((RESNETS, resnet::import))),
    (classifier::FAMILY, classifier::restore, None),
    (joined::FAMILY, restore_joined, None),
    (scaler::FAMILY, scaler::restore, None),
];

/// A pretrained network. `name` is `dinov2-small`, `dinov2-base`, `siglip`, `resnet18`, `resnet50`, `minilm`,
/// `multilingual`, `mpnet`, `modernbert`, a model on the Hugging Face hub, a folder in the hub's layout, or a
/// ResNet's safetensors file. Names that are joined by `+` give all their features side by side. Pictures
/// are squares of so many `pixels` a side, or else of the size that suits the first network.
pub fn pretrained(
    device: &Device,
    name: &str,
    pixels: Option<usize>,
    precision: Precision,
    observer: &dyn Observer,
) -> Result<Box<dyn Encoder>> {
    import(name, Wish { device, pixels, precision, for_texts: false }, observer)
}

/// The same, but of a model with a tower for pictures and one for texts it gives the second.
pub fn pretrained_for_texts(
    device: &Device,
    name: &str,
    precision: Precision,
    observer: &dyn Observer,
) -> Result<Box<dyn Encoder>> {
    import(name, Wish { device, pixels: None, precision, for_texts: true }, observer)
}

#[derive(Clone, Copy)]
struct Wish<'a> {
    device: &'a Device,
    pixels: Option<usize>,
    precision: Precision,
    for_texts: bool,
}

fn import(name: &str, mut wish: Wish, observer: &dyn Observer) -> Result<Box<dyn Encoder>> {
    let blame = |name: &str, error| match error {
        Error::Unfit(cause) => Error::Backbone { name: name.into(), cause },
        error => error,
    };
    let mut encoders = Vec::new();
    for name in parts(name).map(full_name) {
        let encoder = import_one(&name, wish, observer).map_err(|error| blame(&name, error))?;
        if let Input::Pictures([side, ..]) = encoder.input() {
            wish.pixels = Some(side);
        }
        encoders.push(encoder);
    }
    match encoders.len() {
        1 => Ok(encoders.remove(0)),
        _ => joined::of(encoders).map_err(|error| blame(name, error)),
    }
}

fn import_one(name: &str, wish: Wish, observer: &dyn Observer) -> Result<Box<dyn Encoder>> {
    let (Wish { device, pixels, precision, for_texts }, source) =
        (wish, Source::new(name, observer)?);
    let config = config_of(&source)?;
    let kind = config.find::<String>("model_type")?.unwrap_or_default();
    let mut imports =
        FAMILIES.into_iter().filter_map(|(.., import)| import).filter(|it| it.0.contains(&&*kind));
    let import = if for_texts { imports.next_back() } else { imports.next() };
    let (_, import) = import.ok_or_else(|| config.refusal("model_type"))?;
    let precision = match (precision, device.backend().multiplies_bytes()) {
        (Precision::Auto, true) if is_sound_in_8_bits(name) => Precision::Int8,
        (Precision::Int8, false) => {
            observer.on(Event::Choice(
                "this device has no faster product of 8 bits, so the backbone keeps 16",
            ));
            Precision::Bits16
        }
        _ => precision,
    };
    import(&Request { device, source, config, pixels, precision })
}

/// Whether the [pretrained] network of this name is a transformer, or all that it joins are. That needs none
/// of their weights.
pub fn is_transformer(name: &str, observer: &dyn Observer) -> Result<bool> {
    parts(name).try_fold(true, |all, name| {
        let kind =
            config_of(&Source::new(&full_name(name), observer)?)?.find::<String>("model_type")?;
        Ok(all && !RESNETS.contains(&&*kind.unwrap_or_default()))
    })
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

fn restore_joined(
    device: &Device,
    settings: &Value,
    tensors: &Tensors,
) -> Result<Box<dyn Encoder>> {
    let parts = joined::stored_parts(settings, tensors)?;
    joined::of(
        parts
            .iter()
            .map(|(stored, tensors)| restore(device, stored, tensors))
            .collect::<Result<_>>()?,
    )
}
