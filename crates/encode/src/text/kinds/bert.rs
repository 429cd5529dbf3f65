//! BERT, and RoBERTa and XLM-R, which differ from it only in where their places start.

use gsmax_autograd::{Pooling, Region};
use gsmax_core::DType;
use gsmax_nn::BertShape;

use crate::Result;
use crate::config::Config;
use crate::transformer::{Loader, Names, read_shape};

pub(super) const NAMES: Names = Names {
    blocks: "encoder.layer",
    qkv: &["attention.self.query", "attention.self.key", "attention.self.value"],
    mix: "attention.output.dense",
    network: ["intermediate.dense", "output.dense"],
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    scales: None,
};
const KINDS: &str = "embeddings.token_type_embeddings.weight";

pub(super) fn shape(config: &Config, unused_places: usize) -> Result<BertShape> {
    config.allow_only("position_embedding_type", "absolute")?;
    config.allow_only("is_decoder", false)?;
    let places = config.get::<usize>("max_position_embeddings")?.saturating_sub(unused_places);
    if !(1..=1 << 16).contains(&places) {
        return Err(config.refusal("max_position_embeddings"));
    }
    Ok(BertShape {
        blocks: read_shape(config, config.get("intermediate_size")?)?,
        words: config.get("vocab_size")?,
        places,
        pooling: Pooling::Mean,
        dtype: DType::F32,
    })
}

pub(super) fn read(loader: &mut Loader, region: &Region, unused_places: usize) -> Result<Vec<f32>> {
    let shape = &region.shape;
    match &*region.name {
        "words.weight" => loader.floats("embeddings.word_embeddings.weight", shape),
        "norm.affine" => loader.affine("embeddings.LayerNorm", shape[1]),
        "places.weight" => {
            let all = [unused_places + shape[0], shape[1]];
            let mut places = loader
                .floats("embeddings.position_embeddings.weight", &all)?
                .split_off(unused_places * shape[1]);
            // Every token is of the first kind, since a text has no second part.
            if let Some(&[kinds, _]) = loader.shape(KINDS) {
                let kind = &loader.floats(KINDS, &[kinds.max(1), shape[1]])?[..shape[1]];
                places.iter_mut().zip(kind.iter().cycle()).for_each(|(place, kind)| *place += kind);
            }
            Ok(places)
        }
        _ => NAMES.read(loader, region),
    }
}
