//! From features to the logits of the sub-classes.

use gsmax_autograd::{BatchNorm, Linear, Tape, Tensor};
use gsmax_core::Result;

use crate::{Builder, Module};

/// A linear layer, and a batch norm without scale or shift if the logits are normalised.
pub struct LastLayer {
    linear: Linear,
    norm: Option<BatchNorm>,
    outputs: usize,
}

impl LastLayer {
    /// Lays it out.
    pub fn new(builder: &mut Builder, inputs: usize, outputs: usize, normalises: bool) -> Self {
        let linear = builder.linear("linear", inputs, outputs);
        Self { linear, norm: normalises.then(|| builder.bare_norm("logit_norm", outputs)), outputs }
    }
}

impl Module for LastLayer {
    fn width(&self) -> usize {
        self.outputs
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, features: Tensor) -> Result<Tensor> {
        let logits = tape.linear(&features, self.linear)?;
        match &self.norm {
            Some(norm) => tape.batch_norm(&logits, norm),
            None => Ok(logits),
        }
    }
}
