//! What the families of transformers share: the layers of a block, and its two branches.

use std::rc::Rc;

use gsmax_autograd::{LayerNorm, Linear, Parameter, Pooling, Tape, Tensor, Then};
use gsmax_core::ops::attention::MAX_HEAD_WIDTH;
use gsmax_core::{Error, Result, Sequences};
use serde::{Deserialize, Serialize};

use crate::{Builder, Module};

/// BERT and ViT draw their tables with a deviation of 0.02, which a uniform draw within this has too.
pub(crate) const TABLE_BOUND: f64 = 0.035;

/// A pass over pictures marks them at so many depths.
const DEPTHS: usize = 4;

/// The number and the size of a transformer's blocks.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct BlockShape {
    /// How many there are.
    pub blocks: usize,
    /// The channels of a token.
    pub width: usize,
    /// The channels inside a block's two-layer network.
    pub hidden: usize,
    /// The heads of attention, which share the width.
    pub heads: usize,
    /// What its layer norms add to the variance.
    pub epsilon: f32,
}

/// A network of blocks whose pass can be cut in two. So the blocks that do not train need to run
/// only once.
pub trait Transformer {
    /// The rest of a pass, from the tokens `x` that enter the block with the number `first`.
    fn forward_from(
        &self,
        tape: &mut Tape,
        first: usize,
        x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor>;
}

/// A transformer with the layers that make tokens of its input.
pub trait Tower<Input>: Transformer + Module<Input> {
    /// The tokens that enter the block with the number `end`.
    fn forward_to(&self, tape: &mut Tape, end: usize, input: &Input) -> Result<Tensor>;
}

pub(crate) struct Block {
    pub heads: usize,
    pub qkv: Linear,
    /// Follows attention.
    pub mix: Linear,
    pub expand: Linear,
    pub contract: Linear,
    /// For attention, and for the two-layer network.
    pub norms: [LayerNorm; 2],
}

impl BlockShape {
    /// Those of DINOv2-small.
    pub const DINOV2_SMALL: Self =
        Self { blocks: 12, width: 384, hidden: 1536, heads: 6, epsilon: 1e-6 };
    /// Those of MiniLM with six blocks.
    pub const MINILM: Self = Self { blocks: 6, heads: 12, epsilon: 1e-12, ..Self::DINOV2_SMALL };

    /// How many layers a pass over pictures marks. The last are the features.
    pub fn marked_layers(self) -> usize {
        1 + (0..self.blocks).filter(|&number| self.marks_before(number)).count()
    }

    pub(crate) fn marks_before(self, block: usize) -> bool {
        block > 0 && block.is_multiple_of(self.blocks.div_ceil(DEPTHS))
    }

    /// An error, unless the kernels can run such blocks.
    pub fn validate(self) -> Result<()> {
        let Self { blocks, width, hidden, heads, .. } = self;
        let are_sane = (1..=1 << 10).contains(&blocks)
            && [width, hidden].iter().all(|it| (1..=1 << 16).contains(it));
        if are_sane && width.is_multiple_of(heads) && width / heads <= MAX_HEAD_WIDTH {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "it has {blocks} blocks of {width} and {hidden} channels in {heads} heads, which gsmax does not implement"
        )))
    }
}

impl Block {
    pub fn new(builder: &mut Builder, number: usize, shape: BlockShape) -> Self {
        let BlockShape { width, hidden, heads, epsilon, .. } = shape;
        let name = |part: &str| format!("blocks.{number}.{part}");
        Self {
            heads,
            qkv: builder.linear(&name("qkv"), width, 3 * width),
            mix: builder.linear(&name("mix"), width, width),
            expand: builder.linear(&name("expand"), width, hidden),
            contract: builder.linear(&name("contract"), hidden, width),
            norms: ["norm0", "norm1"].map(|part| builder.layer_norm(&name(part), width, epsilon)),
        }
    }

    /// What each token of `x` gathers from its sequence.
    pub fn attend(
        &self,
        tape: &mut Tape,
        x: Tensor,
        sequences: &Rc<Sequences>,
        bias: Option<Parameter>,
    ) -> Result<Tensor> {
        let qkv = tape.linear(&x, self.qkv)?;
        drop(x);
        tape.attention(&qkv, sequences, self.heads, bias)
    }

    /// The inside of the two-layer network.
    pub fn widen(&self, tape: &mut Tape, x: Tensor) -> Result<Tensor> {
        tape.linear_then(&x, self.expand, Then::Gelu)
    }
}

/// Drops all but each sequence's first token. Where only that is wanted, the others can so skip most
/// of the last block.
pub(crate) fn keep_first<const N: usize>(
    tape: &mut Tape,
    sequences: &Rc<Sequences>,
    tensors: [&mut Tensor; N],
) -> Result<()> {
    for tokens in tensors {
        *tokens = tape.token_pool(tokens, sequences, Pooling::First)?;
    }
    Ok(())
}
