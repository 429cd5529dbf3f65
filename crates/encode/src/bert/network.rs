//! From tokens to a row of features for each text.

use gsmax_core::ops::embedding;
use gsmax_core::ops::token_pool::Pooling;
use gsmax_core::{Buffer, DType, Sequences, View};

use super::settings::Settings;
use crate::Result;
use crate::transformer::{Loader, Names, Norm, Stack, pass_tokens, pool};

const NAMES: Names = Names {
    attention: "attention.self",
    network: ["intermediate.dense", "output.dense"],
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    scales: None,
    norms_first: false,
};
const KINDS: &str = "embeddings.token_type_embeddings.weight";

pub(crate) struct Network {
    width: usize,
    takes_first: bool,
    words: Buffer,
    places: Buffer,
    norm: Norm,
    pub stack: Stack,
    /// For each token of a pass, its word and its place.
    pub ids: Buffer,
}

impl Network {
    pub fn new(loader: &mut Loader, settings: &Settings) -> Result<Self> {
        let Settings { shape, words, places, most_tokens, takes_first, .. } = *settings;
        let (device, width) = (loader.device, shape.width);
        let mut places =
            loader.floats("embeddings.position_embeddings.weight", &[places, width])?;
        let tokens = pass_tokens(device).max(most_tokens);
        let stack = Stack::load(loader, shape, &NAMES, [tokens, 0])?;
        // Every token is of the first kind, since a text has no second part.
        let kinds = loader.shape(KINDS).and_then(|shape| shape.first()).map_or(1, |&it| it.max(1));
        let kind = &loader.floats(KINDS, &[kinds, width])?[..width];
        places.iter_mut().zip(kind.iter().cycle()).for_each(|(place, kind)| *place += kind);
        device.trim();
        Ok(Self {
            width,
            takes_first,
            words: device
                .upload(&loader.floats("embeddings.word_embeddings.weight", &[words, width])?)?,
            places: device.upload(&places)?,
            norm: loader.norm("embeddings.LayerNorm", width, shape.epsilon)?,
            stack,
            ids: device.allocate(DType::U32, 2 * tokens)?,
        })
    }

    /// From `ids` to the features, on the device.
    pub fn forward(&mut self, texts: &Sequences) -> Result<View<'_>> {
        let Self { width, takes_first, ref words, ref places, ref norm, ref mut stack, ref ids } =
            *self;
        let (rows, results) = (texts.tokens(), 0..texts.count() * width);
        let (ids, y) =
            (ids.view().slice(0..2 * rows), stack.branch.view_mut().slice(0..rows * width));
        stack.device.run(embedding::Forward {
            width,
            words: words.view(),
            places: places.view(),
            ids,
            y,
        })?;
        norm.run(&stack.device, rows, &stack.branch, stack.x.view_mut())?;
        stack.run(texts, takes_first, &mut |_, _| Ok(()))?;
        if takes_first {
            return Ok(stack.x.view().slice(results));
        }
        let tokens = stack.x.view().slice(0..rows * width);
        pool(&stack.device, texts, Pooling::Mean, tokens, stack.branch.view_mut())?;
        Ok(stack.branch.view().slice(results))
    }
}
