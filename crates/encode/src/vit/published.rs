//! Finds each of a vision transformer's parameters among its published weights.

use gsmax_autograd::Region;
use gsmax_core::ops::patches;

use super::settings::Settings;
use super::{positions, siglip};
use crate::Result;
use crate::transformer::{Loader, Names};

const DINOV2: Names = Names {
    blocks: "encoder.layer",
    qkv: &["attention.attention.query", "attention.attention.key", "attention.attention.value"],
    mix: "attention.output.dense",
    network: ["mlp.fc1", "mlp.fc2"],
    norms: ["norm1", "norm2"],
    scales: Some(["layer_scale1.lambda1", "layer_scale2.lambda1"]),
};
const VIT: Names = Names {
    network: ["intermediate.dense", "output.dense"],
    norms: ["layernorm_before", "layernorm_after"],
    scales: None,
    ..DINOV2
};
const POSITIONS: &str = "embeddings.position_embeddings";

pub(super) fn read(loader: &mut Loader, settings: &Settings, region: &Region) -> Result<Vec<f32>> {
    if let Some(values) = loader.tuned(region) {
        return values;
    }
    match &*region.name {
        "embed.weight" => Ok(embedding(loader, settings)?.0),
        "embed.bias" => Ok(embedding(loader, settings)?.1),
        _ if settings.is_siglip => siglip::read(loader, settings, region),
        "positions.weight" => {
            let (_, bias) = embedding(loader, settings)?;
            first_tokens(loader, settings, &bias)
        }
        "norm.affine" => loader.affine("layernorm", settings.shape.width),
        _ => if settings.is_dinov2 { DINOV2 } else { VIT }.read(loader, region),
    }
}

/// The weights and the bias that take a patch's centred bytes, with the model's standardisation folded in.
fn embedding(loader: &mut Loader, settings: &Settings) -> Result<(Vec<f32>, Vec<f32>)> {
    let Settings { shape, patch, colours, .. } = *settings;
    let name = if settings.is_siglip {
        "embeddings.patch_embedding"
    } else {
        "embeddings.patch_embeddings.projection"
    };
    let planar = loader.part(name, "weight", &[shape.width, 3, patch, patch])?;
    let mut bias = loader.part(name, "bias", &[shape.width])?;
    let (taps, inputs) = (patch * patch, settings.patches().width());
    let mut weights = vec![0.0; shape.width * inputs];
    for (at, weight) in planar.into_iter().enumerate() {
        let (output, colour, tap) = (at / taps / 3, at / taps % 3, at % taps);
        weights[output * inputs + 3 * tap + colour] = weight / 255.0 / colours.deviations[colour];
        bias[output] += weight * colours.standardise(colour, patches::CENTRE);
    }
    Ok((weights, bias))
}

/// What is added to each token of a picture. The class token has no patch, so it takes back the
/// `bias` of the layer that embeds them.
fn first_tokens(loader: &mut Loader, settings: &Settings, bias: &[f32]) -> Result<Vec<f32>> {
    let (width, across) = (settings.shape.width, settings.patches().across);
    let stored = loader.shape(POSITIONS).and_then(|shape| shape.get(1));
    let side = stored.map_or(across, |tokens| tokens.isqrt().max(1));
    let learnt = loader.floats(POSITIONS, &[1, 1 + side * side, width])?;
    let class = loader.floats("embeddings.cls_token", &[1, 1, width])?;
    let first = (0..width).map(|at| class[at] + learnt[at] - bias[at]);
    Ok(first.chain(positions::resized(&learnt[width..], width, across)).collect())
}
