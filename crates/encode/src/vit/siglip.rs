//! Finds the parameters of SigLIP's tower for pictures among its published weights.

use gsmax_autograd::Region;

use super::positions;
use super::settings::Settings;
use crate::Result;
use crate::transformer::{Loader, SIGLIP};

/// What comes before the names of its weights.
pub(super) const PREFIX: &str = "vision_model.";
const POSITIONS: &str = "embeddings.position_embedding.weight";

/// All but those that embed the patches.
pub(super) fn read(loader: &mut Loader, settings: &Settings, region: &Region) -> Result<Vec<f32>> {
    let (shape, width) = (&region.shape, settings.shape.width);
    if region.name == "positions.weight" {
        let side =
            loader.shape(POSITIONS).and_then(|it| it.first()).map_or(1, |it| it.isqrt().max(1));
        let learnt = loader.floats(POSITIONS, &[side * side, width])?;
        return Ok(positions::resized(&learnt, width, settings.patches().across));
    }
    let of_probe = region.name.strip_prefix(&format!("blocks.{}.", settings.shape.blocks));
    match of_probe.and_then(|it| it.split_once('.')) {
        None => SIGLIP.read(loader, region),
        Some(("norm0", _)) => loader.affine("post_layernorm", width),
        Some(("norm1", _)) => loader.affine("head.layernorm", width),
        Some(("mix", part)) => loader.part("head.attention.out_proj", part, shape),
        Some(("expand", part)) => loader.part("head.mlp.fc1", part, shape),
        Some(("contract", part)) => loader.part("head.mlp.fc2", part, shape),
        Some((_, part)) => probe(loader, width, part),
    }
}

/// A `part` of the layer that gives each patch its key and its value, and the probe's query in place of its own.
fn probe(loader: &mut Loader, width: usize, part: &str) -> Result<Vec<f32>> {
    let mut weights = loader.floats("head.attention.in_proj_weight", &[3 * width, width])?;
    if part == "weight" {
        weights[..width * width].fill(0.0);
        return Ok(weights);
    }
    let (probe, mut bias) = (
        loader.floats("head.probe", &[1, 1, width])?,
        loader.floats("head.attention.in_proj_bias", &[3 * width])?,
    );
    for (query, row) in bias[..width].iter_mut().zip(weights.chunks(width)) {
        *query += row.iter().zip(&probe).map(|(weight, it)| weight * it).sum::<f32>();
    }
    Ok(bias)
}
