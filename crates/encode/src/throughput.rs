//! How fast the transformers are, on random weights and on inputs that are already on the device.

use std::time::Duration;

use gsmax_core::backend::Work;
use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device};
use gsmax_nn::{BlockShape, Pictures, Texts};

use crate::colours::Colours;
use crate::transformer::Loader;
use crate::{Error, Precision, Result, text, vit};

/// The names that [`throughput`] takes.
pub const TIMED_NETWORKS: [&str; 3] = ["dinov2-small", "dinov2-base", "minilm"];

const BASE: BlockShape =
    BlockShape { width: 768, hidden: 3072, heads: 12, ..BlockShape::DINOV2_SMALL };
const WORDS: u32 = 30_522;
const TEXT_TOKENS: usize = 64;

/// The result of [`throughput`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Throughput {
    /// The type of the activations.
    pub dtype: DType,
    /// The items in a pass.
    pub batch: usize,
    /// The tokens of an item.
    pub tokens: usize,
    /// The rate of the timed passes.
    pub items_per_second: f64,
}

/// Times a network of this shape for about `duration`, on pictures of 224 pixels or on texts.
pub fn throughput(
    device: &Device,
    network: &str,
    precision: Precision,
    duration: Duration,
) -> Result<Throughput> {
    let (name, rng, dtype) = (network.into(), Rng::new(0), precision.arithmetic(device).dtype);
    let time = |batch, tokens, pass: Work| {
        // The first pass compiles the kernels.
        pass()?;
        let mut time =
            |passes: u32| device.backend().time(&mut || (0..passes).try_for_each(|_| pass()));
        let passes = (duration.div_duration_f64(time(1)?) as u32).clamp(1, 100_000);
        let items_per_second = f64::from(passes) * batch as f64 / time(passes)?.as_secs_f64();
        Ok(Throughput { dtype, batch, tokens, items_per_second })
    };
    let shape = match network {
        "dinov2-small" => BlockShape::DINOV2_SMALL,
        "dinov2-base" => BASE,
        "minilm" => {
            let settings = text::Settings {
                name,
                shape: BlockShape::MINILM,
                words: WORDS as usize,
                places: TEXT_TOKENS,
                most_tokens: TEXT_TOKENS,
                most_pieces: 1,
                prompt: String::new(),
                prefixes: Vec::new(),
                kind: text::Kind::Bert,
                kept_features: BlockShape::MINILM.width,
                lowers_case: false,
                takes_first: false,
                normalises: false,
                precision,
            };
            let mut network = text::Network::new(device, &mut Loader::new(None), &settings)?;
            let text = |at| {
                Vec::from_iter(
                    (0..TEXT_TOKENS as u32).map(|it| rng.fork(at as u64).below(it, WORDS)),
                )
            };
            let batch = network.room / TEXT_TOKENS;
            let texts = Texts::upload(device, &Vec::from_iter((0..batch).map(text)))?;
            return time(batch, TEXT_TOKENS, &mut || network.forward(texts.clone()).map(drop));
        }
        _ => return Err(Error::UnknownBackbone(name)),
    };
    let colours = Colours::IMAGENET;
    let settings = vit::Settings {
        name,
        is_dinov2: true,
        is_siglip: false,
        shape,
        patch: 14,
        pixels: 224,
        colours,
        precision,
    };
    let cut = settings.patches();
    let vit::Vit { network, mut runner, room, .. } = vit::Vit::new(device, settings, None)?;
    let pictures = Pictures::upload(
        device,
        cut,
        &Vec::from_iter((0..room).map(|at| rng.bits(at as u32) as u8)),
    )?;
    time(room / cut.bytes(), cut.tokens(), &mut || {
        network.forward(&mut runner.tape().watching(), pictures.clone()).map(drop)
    })
}
