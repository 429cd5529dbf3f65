//! ModernBERT (Warner and others, 2024). Its blocks normalise before each branch, turn queries and keys by
//! their places, and gate their two-layer network. Most of them attend only to the tokens nearby.

use std::ops::Range;
use std::rc::Rc;

use gsmax_autograd::{Embedding, LayerNorm, Linear, Parameter, Tape, Tensor, Then};
use gsmax_core::{Result, Sequences};
use serde::{Deserialize, Serialize};

use crate::transformer::{Block, BlockShape, TABLE_BOUND};
use crate::{BertShape, Builder, Module, Texts, Tower, Transformer};

/// How far the blocks of a [`ModernBert`] look.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Horizon {
    /// One block in so many sees the whole text, starting with the first.
    pub period: usize,
    /// The others see so many tokens on either side.
    pub reach: usize,
}

/// From the tokens of texts to a row of features for each text.
pub struct ModernBert {
    shape: BertShape,
    period: usize,
    embedding: Embedding,
    /// For the blocks that see the whole text, and for the others.
    angles: [Parameter; 2],
    window: Parameter,
    /// Each with its gate.
    blocks: Vec<(Block, Linear)>,
    norm: LayerNorm,
}

impl ModernBert {
    /// Lays it out. Its `angles` and its `window` are not learnt, so they must be given their values.
    pub fn new(builder: &mut Builder, shape: BertShape, horizon: Horizon) -> Result<Self> {
        shape.blocks.validate()?;
        let BlockShape { blocks, width, hidden, heads, epsilon } = shape.blocks;
        let words = builder.table("words", &[shape.words, width], TABLE_BOUND);
        // Every place has this one row.
        let places = builder.table("places", &[1, width], 0.0);
        let angles = ["angles.far", "angles.near"]
            .map(|it| builder.table(it, &[shape.places, width / heads], 1.0));
        let window = builder.table("window", &[heads, 2 * horizon.reach + 3], 0.0);
        let block = |number| {
            let block = Block::new(builder, number, shape.blocks);
            (block, builder.linear(&format!("blocks.{number}.gate"), width, hidden))
        };
        let (blocks, norm) =
            ((0..blocks).map(block).collect(), builder.layer_norm("norm", width, epsilon));
        let embedding = Embedding { words, places };
        Ok(Self { shape, period: horizon.period, embedding, angles, window, blocks, norm })
    }

    fn through(
        &self,
        tape: &mut Tape,
        numbers: Range<usize>,
        mut x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor> {
        for number in numbers {
            let ((block, gate), is_near) =
                (&self.blocks[number], !number.is_multiple_of(self.period));
            let mut y = tape.layer_norm(&x, block.norms[0])?;
            if number == 0 {
                // This norm is the embedding's own.
                x = y.clone();
            }
            y = tape.linear(&y, block.qkv)?;
            y = tape.rotate(&y, sequences, block.heads, self.angles[usize::from(is_near)])?;
            y = tape.attention(&y, sequences, block.heads, is_near.then_some(self.window))?;
            x = tape.linear_then(&y, block.mix, Then::Add(&x))?;

            y = tape.layer_norm(&x, block.norms[1])?;
            let gates = tape.linear(&y, *gate)?;
            y = block.widen(tape, y)?;
            y = tape.multiply(&y, &gates)?;
            x = tape.linear_then(&y, block.contract, Then::Add(&x))?;
        }
        Ok(x)
    }
}

impl Transformer for ModernBert {
    fn forward_from(
        &self,
        tape: &mut Tape,
        first: usize,
        mut x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor> {
        x = self.through(tape, first..self.blocks.len(), x, sequences)?;
        x = tape.layer_norm(&x, self.norm)?;
        tape.token_pool(&x, sequences, self.shape.pooling)
    }
}

impl Tower<Texts> for ModernBert {
    fn forward_to(&self, tape: &mut Tape, end: usize, texts: &Texts) -> Result<Tensor> {
        let x = tape.embed([&texts.words, &texts.places], self.embedding, self.shape.dtype)?;
        self.through(tape, 0..end, x, &texts.sequences)
    }
}

impl Module<Texts> for ModernBert {
    fn width(&self) -> usize {
        self.shape.blocks.width
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, texts: Texts) -> Result<Tensor> {
        let x = self.forward_to(tape, 0, &texts)?;
        self.forward_from(tape, 0, x, &texts.sequences)
    }
}
