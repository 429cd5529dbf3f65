//! What an encoder offers so that its top blocks can be trained further.

use gsmax_autograd::Region;
use gsmax_core::{DType, bf16};
use gsmax_nn::{BlockShape, Builder, Tensors, Transformer};

use crate::{Batch, Encoder, Result};

/// A transformer whose pass is cut in two: the lower blocks stay as they are, and run only once.
pub trait Tunable: Encoder {
    /// Its blocks.
    fn shape(&self) -> BlockShape;

    /// Encodes a batch, and keeps the tokens that enter the block with the number `first`.
    fn tap(&mut self, batch: Batch, first: usize) -> Result<Tapped>;

    /// The type of its activations while it trains.
    fn dtype(&self) -> DType;

    /// Lays the network out.
    fn network(&self, builder: &mut Builder) -> Result<Box<dyn Transformer>>;

    /// The present values of one of that network's parameters.
    fn values(&self, region: &Region) -> Result<Vec<f32>>;

    /// Takes these values for the parameters of their names. From then on the encoder is the tuned one.
    fn adopt(&mut self, tuned: &Tensors) -> Result<()>;
}

/// Some items half way through a network, and at its end.
#[derive(Debug, Clone, Default)]
pub struct Tapped {
    /// For each item, a row for each of its tokens.
    pub tokens: Vec<Vec<bf16>>,
    /// A row for each item.
    pub features: Vec<f32>,
}
