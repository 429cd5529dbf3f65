//! Finds each of BERT's parameters among its published weights.

use gsmax_autograd::Region;

use crate::Result;
use crate::transformer::{Loader, Names};

const NAMES: Names = Names {
    attention: "attention.self",
    network: ["intermediate.dense", "output.dense"],
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    scales: None,
};
const KINDS: &str = "embeddings.token_type_embeddings.weight";

pub(super) fn read(loader: &mut Loader, region: &Region) -> Result<Vec<f32>> {
    if let Some(values) = loader.tuned(region) {
        return values;
    }
    let shape = &region.shape;
    match &*region.name {
        "words.weight" => loader.floats("embeddings.word_embeddings.weight", shape),
        "norm.affine" => loader.affine("embeddings.LayerNorm", shape[1]),
        "places.weight" => {
            let mut places = loader.floats("embeddings.position_embeddings.weight", shape)?;
            // Every token is of the first kind, since a text has no second part.
            let kinds =
                loader.shape(KINDS).and_then(|shape| shape.first()).map_or(1, |&it| it.max(1));
            let kind = &loader.floats(KINDS, &[kinds, shape[1]])?[..shape[1]];
            places.iter_mut().zip(kind.iter().cycle()).for_each(|(place, kind)| *place += kind);
            Ok(places)
        }
        _ => NAMES.read(loader, region),
    }
}
