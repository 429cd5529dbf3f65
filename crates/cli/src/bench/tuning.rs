//! The speed of a transformer's training step.

use std::path::Path;
use std::time::Duration;
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use gsmax_core::Device;
use gsmax_encode::Precision;
use gsmax_nn::BlockShape;
use gsmax_train::{Tuned, tuning_speed};
use serde::Serialize;

const TIME: Duration = Duration::from_secs(3);
/// The tokens of a short question, with its two marks.
const USUAL_LENGTH: usize = 12;

#[derive(Serialize)]
pub struct TuningSpeed {
    network: String,
    blocks: usize,
    dtype: &'static str,
    batch: usize,
    items_per_second: f64,
    peak_bytes: Option<u64>,
}

impl TuningSpeed {
    pub fn measure(
        device: &Device,
        network: &str,
        lengths: Option<&Path>,
        batch: usize,
        precision: Precision,
    ) -> Result<Self> {
        let lengths = &lengths.map_or(Ok(vec![USUAL_LENGTH; batch]), read_lengths)?;
        let (tuned, blocks) = match network {
            "minilm" => (Tuned::Texts(lengths), BlockShape::MINILM),
            "dinov2-small" => {
                (Tuned::Pictures(224), BlockShape { blocks: 3, ..BlockShape::DINOV2_SMALL })
            }
            other => bail!("--only tuning takes the --network minilm or dinov2-small, not {other}"),
        };
        let dtype = precision.tuning_dtype(device);
        let speed = tuning_speed(device, tuned, blocks, batch, dtype, TIME)
            .with_context(|| format!("cannot train {network} at batch {batch}"))?;
        Ok(Self {
            network: network.into(),
            blocks: blocks.blocks,
            dtype: dtype.name(),
            batch,
            items_per_second: speed.items_per_second,
            peak_bytes: speed.peak_bytes,
        })
    }
}

fn read_lengths(path: &Path) -> Result<Vec<usize>> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let length = |word: &str| {
        let length = word.parse().ok().filter(|&length| length > 0);
        length.with_context(|| format!("{}: {word:?} is not a number of tokens", path.display()))
    };
    text.split_whitespace().map(length).collect()
}

impl fmt::Display for TuningSpeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { network, blocks, dtype, batch, items_per_second, peak_bytes } = self;
        write!(
            f,
            "{blocks} blocks of {network}, {dtype}, batch {batch}: {items_per_second:.1} items/s"
        )?;
        peak_bytes.map_or(Ok(()), |bytes| write!(f, ", {} MiB at the peak", bytes >> 20))
    }
}
