//! A plain stack of 3×3 convolutions, small enough to train on a CPU.

use gsmax_autograd::{BatchNorm, Conv, MaxPool, Tape, Tensor};
use gsmax_core::{Error, Result};

use crate::Module;
use crate::builder::Builder;

const HALVE: MaxPool = MaxPool { window: 2, stride: 2, padding: 0, round_up: false };

/// Stages of convolutions, each with batch norm and activation, and a max pool between stages.
pub(crate) struct Small {
    width: usize,
    stages: Vec<Vec<(Conv, BatchNorm)>>,
}

impl Small {
    /// Dropout follows the last layer.
    pub(crate) fn new(
        builder: &mut Builder,
        [height, width, mut channels]: [usize; 3],
        widths: &[Vec<usize>],
        dropout: f32,
    ) -> Result<Self> {
        if widths.is_empty() || widths.iter().any(|stage| stage.is_empty() || stage.contains(&0)) {
            return Err(Error::Invalid(format!("the widths {widths:?} leave a stage empty")));
        }
        let pools = widths.len() - 1;
        if height.min(width).checked_ilog2().is_none_or(|halvings| (halvings as usize) < pools) {
            return Err(Error::Invalid(format!(
                "images of {height}×{width} pixels are too small for {} stages, since each stage \
                 after the first halves them",
                widths.len()
            )));
        }
        let mut stages = Vec::new();
        for (stage, widths) in widths.iter().enumerate() {
            let mut layers = Vec::new();
            for (layer, &filters) in widths.iter().enumerate() {
                let name = format!("stages.{stage}.{layer}");
                let rate = if (stage, layer + 1) == (pools, widths.len()) { dropout } else { 0.0 };
                let conv = builder.conv(&format!("{name}.conv"), [channels, filters], 3, 1);
                layers.push((conv, builder.norm(&format!("{name}.norm"), filters, rate)?));
                channels = filters;
            }
            stages.push(layers);
        }
        Ok(Self { stages, width: channels })
    }
}

impl Module for Small {
    fn width(&self) -> usize {
        self.width
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, mut x: Tensor) -> Result<Tensor> {
        for (stage, layers) in self.stages.iter().enumerate() {
            if stage > 0 {
                x = tape.max_pool(&x, HALVE)?;
            }
            for (conv, norm) in layers {
                x = tape.conv(&x, *conv)?;
                x = tape.batch_norm(&x, norm)?;
            }
            tape.mark(&x)?;
        }
        Ok(x)
    }
}
