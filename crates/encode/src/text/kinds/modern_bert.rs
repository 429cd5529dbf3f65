//! ModernBERT.

use gsmax_autograd::Region;
use gsmax_core::ops::attention::HIDDEN;
use gsmax_nn::Horizon;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::config::Config;
use crate::transformer::{Loader, Names};

const NAMES: Names = Names {
    blocks: "layers",
    qkv: &["attn.Wqkv"],
    mix: "attn.Wo",
    network: ["mlp.Wi", "mlp.Wo"],
    norms: ["attn_norm", "mlp_norm"],
    scales: None,
};
/// What a configuration calls the blocks that see the whole text, and the others.
const FAR: &str = "full_attention";
const NEAR: &str = "sliding_attention";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub horizon: Horizon,
    /// For both sorts of block, about how many times slower the last pair of channels turns than the first.
    bases: [f32; 2],
}

impl Settings {
    /// Newer configurations list each block's sort, and have the bases in an object.
    pub fn read(config: &Config) -> Result<Self> {
        config.allow_only("hidden_activation", "gelu")?;
        let sorts: Vec<String> = config.find("layer_types")?.unwrap_or_default();
        let period = match &sorts[..] {
            [] => config.find("global_attn_every_n_layers")?.unwrap_or(3),
            [_, rest @ ..] => 1 + rest.iter().take_while(|it| *it != FAR).count(),
        };
        if sorts.iter().zip(0..).any(|(sort, at)| sort != if at % period == 0 { FAR } else { NEAR })
        {
            return Err(config.refusal("layer_types"));
        }
        let base = |sort, older, usual| -> Result<f32> {
            let newer = config.part("rope_parameters").part(sort);
            newer.allow_only("rope_type", "default")?;
            Ok(newer.find("rope_theta")?.or(config.find(older)?).unwrap_or(usual))
        };
        let far = base(FAR, "global_rope_theta", 160_000.0)?;
        let reach = usize::from(config.find::<u16>("local_attention")?.unwrap_or(128) / 2);
        Ok(Self {
            horizon: Horizon { period, reach },
            bases: [far, base(NEAR, "local_rope_theta", 10_000.0)?],
        })
    }

    pub fn read_values(self, loader: &mut Loader, region: &Region) -> Result<Vec<f32>> {
        let shape = &region.shape;
        match region.name.split('.').collect::<Vec<_>>()[..] {
            ["words", _] => loader.floats("embeddings.tok_embeddings.weight", shape),
            ["places", _] => Ok(vec![0.0; shape[1]]),
            ["angles", sort, _] => {
                Ok(angles(self.bases[usize::from(sort == "near")], shape[0], shape[1] / 2))
            }
            ["window", _] => {
                Ok([vec![HIDDEN], vec![0.0; shape[1] - 2], vec![HIDDEN]].concat().repeat(shape[0]))
            }
            ["norm", _] => loader.affine("final_norm", shape[1]),
            ["blocks", "0", "norm0", _] => loader.affine("embeddings.norm", shape[1]),
            // One published layer has both.
            ["blocks", number, half @ ("expand" | "gate"), part] => {
                let both = [&[2 * shape[0]], &shape[1..]].concat();
                let mut first =
                    loader.part(&format!("layers.{number}.{}", NAMES.network[0]), part, &both)?;
                let second = first.split_off(first.len() / 2);
                Ok(if half == "expand" { first } else { second })
            }
            _ => NAMES.read(loader, region),
        }
    }
}

/// For each of so many `places`, the cosines of so many `pairs` and then their sines.
fn angles(base: f32, places: usize, pairs: usize) -> Vec<f32> {
    let rates: Vec<_> = (0..pairs).map(|at| base.powf(at as f32 / pairs as f32).recip()).collect();
    let row = |place: usize| {
        let own = rates.iter().map(move |rate| rate * place as f32);
        own.clone().map(f32::cos).chain(own.map(f32::sin))
    };
    (0..places).flat_map(row).collect()
}
