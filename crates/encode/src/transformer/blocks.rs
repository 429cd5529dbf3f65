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
        epsilon: config.get("layer_norm_eps")?,
    })
}

/// What a family calls the parts of a block.
pub(crate) struct Names {
    /// What holds the query, the key and the value.
    pub attention: &'static str,
    pub network: [&'static str; 2],
    pub norms: [&'static str; 2],
    /// The factors on the two branches, which are folded into their last layers.
    pub scales: Option<[&'static str; 2]>,
}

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
        let published = |layer: &str| format!("encoder.layer.{number}.{layer}");
        let (layer, branch) = match layer {
            "norm0" => return loader.affine(&published(self.norms[0]), shape[1]),
            "norm1" => return loader.affine(&published(self.norms[1]), shape[1]),
            "expand" => return loader.part(&published(self.network[0]), part, shape),
            "mix" => ("attention.output.dense", 0),
            "contract" => (self.network[1], 1),
            _ => {
                let third = [&[shape[0] / 3], &shape[1..]].concat();
                let read = |role| {
                    loader.part(&published(&format!("{}.{role}", self.attention)), part, &third)
                };
                let [queries, keys, values] = ["query", "key", "value"].map(read);
                return Ok([queries?, keys?, values?].concat());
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
