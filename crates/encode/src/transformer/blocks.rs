//! Finds the values of a transformer's blocks among its published weights.

use gsmax_autograd::Region;
use gsmax_nn::BlockShape;

use super::loader::Loader;
use crate::Result;
use crate::config::Config;

/// `hidden` is the width inside a block's two-layer network.
pub(crate) fn read_shape(config: &Config, hidden: usize) -> Result<BlockShape> {
    config.allow_only("hidden_act", "gelu")?;
    Ok(BlockShape {
        blocks: config.get("num_hidden_layers")?,
        width: config.get("hidden_size")?,
        hidden,
        heads: config.get("num_attention_heads")?,
        epsilon: config.find("norm_eps")?.map_or_else(|| config.get("layer_norm_eps"), Ok)?,
    })
}

/// That of one of SigLIP's towers, whose `config` leaves out what is as in the base model.
pub(crate) fn siglip_shape(config: &Config) -> Result<BlockShape> {
    config.allow_only("hidden_act", "gelu_pytorch_tanh")?;
    Ok(BlockShape {
        blocks: config.find("num_hidden_layers")?.unwrap_or(12),
        width: config.find("hidden_size")?.unwrap_or(768),
        hidden: config.find("intermediate_size")?.unwrap_or(3072),
        heads: config.find("num_attention_heads")?.unwrap_or(12),
        epsilon: config.find("layer_norm_eps")?.unwrap_or(1e-6),
    })
}

/// What a family calls the parts of a block.
pub(crate) struct Names {
    /// What comes before its number.
    pub blocks: &'static str,
    /// The layers of the query, the key and the value, or one for all three.
    pub qkv: &'static [&'static str],
    pub mix: &'static str,
    pub network: [&'static str; 2],
    pub norms: [&'static str; 2],
    /// The factors on the two branches, which are folded into their last layers.
    pub scales: Option<[&'static str; 2]>,
}

pub(crate) const SIGLIP: Names = Names {
    blocks: "encoder.layers",
    qkv: &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    mix: "self_attn.out_proj",
    network: ["mlp.fc1", "mlp.fc2"],
    norms: ["layer_norm1", "layer_norm2"],
    scales: None,
};

impl Names {
    /// The values of a region whose name is like `blocks.3.mix.weight`.
    pub fn read(
        &self,
        loader: &mut Loader,
        Region { name, shape, .. }: &Region,
    ) -> Result<Vec<f32>> {
        let [_, number, layer, part] = name.split('.').collect::<Vec<_>>()[..] else {
            unreachable!("{name} is not of a block")
        };
        let published = |layer: &str| format!("{}.{number}.{layer}", self.blocks);
        let (layer, branch) = match layer {
            "norm0" => return loader.affine(&published(self.norms[0]), shape[1]),
            "norm1" => return loader.affine(&published(self.norms[1]), shape[1]),
            "expand" => return loader.part(&published(self.network[0]), part, shape),
            "mix" => (self.mix, 0),
            "contract" => (self.network[1], 1),
            _ => {
                let share = [&[shape[0] / self.qkv.len()], &shape[1..]].concat();
                let parts = self.qkv.iter().map(|it| loader.part(&published(it), part, &share));
                return Ok(parts.collect::<Result<Vec<_>>>()?.concat());
            }
        };
        let mut values = loader.part(&published(layer), part, shape)?;
        if let Some(scales) = self.scales {
            let (factors, row) =
                (loader.floats(&published(scales[branch]), &shape[..1])?, values.len() / shape[0]);
            for (row, factor) in values.chunks_mut(row).zip(factors) {
                row.iter_mut().for_each(|value| *value *= factor);
            }
        }
        Ok(values)
    }
}
