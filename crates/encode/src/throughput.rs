//! How fast the transformers are, on random weights and on inputs that are already on the device.

use std::time::Duration;

use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device};

use crate::colours::Colours;
use crate::transformer::{Loader, Shape};
use crate::{Error, Precision, Result, bert, vit};

/// The names that [`throughput`] takes.
pub const TIMED_NETWORKS: [&str; 3] = ["dinov2-small", "dinov2-base", "minilm"];

const SMALL: Shape = Shape { blocks: 12, width: 384, hidden: 1536, heads: 6, epsilon: 1e-6 };
const BASE: Shape = Shape { width: 768, hidden: 3072, heads: 12, ..SMALL };
const MINILM: Shape = Shape { blocks: 6, heads: 12, ..SMALL };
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
    let (name, rng, mut loader) =
        (network.into(), Rng::new(0), Loader::new(device, precision, None));
    let dtype = loader.dtype;
    let time = |batch, tokens, pass: &mut dyn FnMut(&_) -> Result<()>| {
        let sequences = &device.sequences(&vec![tokens; batch])?;
        // The first pass compiles the kernels, and shows any error as it is.
        pass(sequences)?;
        let mut pass = |_| pass(sequences).map_err(|it| gsmax_core::Error::Device(it.to_string()));
        let mut time =
            |passes: u32| device.backend().time(&mut || (0..passes).try_for_each(&mut pass));
        let passes = (duration.div_duration_f64(time(1)?) as u32).clamp(1, 100_000);
        let items_per_second = f64::from(passes) * batch as f64 / time(passes)?.as_secs_f64();
        Ok(Throughput { dtype, batch, tokens, items_per_second })
    };
    let shape = match network {
        "dinov2-small" => SMALL,
        "dinov2-base" => BASE,
        "minilm" => {
            let settings = bert::Settings {
                name,
                shape: MINILM,
                words: WORDS as usize,
                places: TEXT_TOKENS,
                most_tokens: TEXT_TOKENS,
                most_pieces: 1,
                prompt: String::new(),
                kept_features: MINILM.width,
                lowers_case: false,
                takes_first: false,
                normalises: false,
                precision,
            };
            let mut network = bert::Network::new(&mut loader, &settings)?;
            let tokens = network.ids.view().len() / 2;
            let ids =
                (0..tokens as u32).flat_map(|at| [rng.below(at, WORDS), at % TEXT_TOKENS as u32]);
            device.write(&ids.collect::<Vec<_>>(), network.ids.view_mut())?;
            return time(tokens / TEXT_TOKENS, TEXT_TOKENS, &mut |texts| {
                network.forward(texts).map(drop)
            });
        }
        _ => return Err(Error::UnknownBackbone(name)),
    };
    let colours = Colours::IMAGENET;
    let settings =
        vit::Settings { name, is_dinov2: true, shape, patch: 14, pixels: 224, colours, precision };
    let (cut, mut network) = (settings.patches(), vit::Vit::new(device, settings, None)?);
    let pixels: Vec<_> =
        (0..network.pixels.view().len()).map(|at| rng.bits(at as u32) as u8).collect();
    device.write(&pixels, network.pixels.view_mut())?;
    time(pixels.len() / cut.bytes(), cut.tokens(), &mut |pictures| network.forward(pictures))
}
