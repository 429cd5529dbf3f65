//! SigLIP's tower for texts.
//!
//! Its last token stands for a text. Tokens know their places only from a table, so both that table and each
//! text are turned round by one, which makes it the first.

use gsmax_autograd::{Pooling, Region};
use gsmax_core::DType;
use gsmax_nn::BertShape;

use crate::Result;
use crate::config::Config;
use crate::transformer::{Loader, SIGLIP, siglip_shape};

pub(super) fn shape(config: &Config) -> Result<BertShape> {
    Ok(BertShape {
        blocks: siglip_shape(config)?,
        words: config.find("vocab_size")?.unwrap_or(32_000),
        places: config.find::<u16>("max_position_embeddings")?.unwrap_or(64).max(1).into(),
        pooling: Pooling::First,
        dtype: DType::F32,
    })
}

pub(super) fn read(loader: &mut Loader, region: &Region) -> Result<Vec<f32>> {
    let shape = &region.shape;
    match region.name.split_once('.').unwrap_or_default() {
        ("words", _) => loader.floats("embeddings.token_embedding.weight", shape),
        ("places", _) => {
            let mut places = loader.floats("embeddings.position_embedding.weight", shape)?;
            places.rotate_right(shape[1]);
            Ok(places)
        }
        ("norm", _) => loader.affine("final_layer_norm", shape[1]),
        ("head", part) => loader.part("head", part, shape),
        _ => SIGLIP.read(loader, region),
    }
}

/// It was trained on texts whose closing token fills all the other places, and makes no sense of any others.
pub(super) fn arrange(piece: &mut Vec<u32>, places: usize) {
    piece.resize(places, piece[piece.len() - 1]);
    piece.rotate_right(1);
}
