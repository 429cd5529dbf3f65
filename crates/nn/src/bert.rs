//! BERT (Devlin and others, 2019), whose blocks normalise after each sum. MPNet (Song and others, 2020)
//! is the same, with a bias on its attention.

use std::ops::Range;
use std::rc::Rc;

use gsmax_autograd::{Embedding, LayerNorm, Parameter, Pooling, Tape, Tensor, Then};
use gsmax_core::{DType, Result, Sequences};

use crate::transformer::{Block, BlockShape, TABLE_BOUND, keep_first};
use crate::{Builder, Module, Texts, Tower, Transformer};

/// All that decides a [`Bert`], and most of what decides the other networks for texts.
#[derive(Debug, Clone, Copy)]
pub struct BertShape {
    /// Its blocks.
    pub blocks: BlockShape,
    /// The size of its vocabulary.
    pub words: usize,
    /// The most tokens of a text.
    pub places: usize,
    /// What stands for a text.
    pub pooling: Pooling,
    /// The type of its activations.
    pub dtype: DType,
}

/// From the tokens of texts to a row of features for each text.
pub struct Bert {
    shape: BertShape,
    embedding: Embedding,
    norm: LayerNorm,
    blocks: Vec<Block>,
    distances: Option<Parameter>,
}

impl Bert {
    /// Lays it out.
    pub fn new(builder: &mut Builder, shape: BertShape) -> Result<Self> {
        shape.blocks.validate()?;
        let BlockShape { blocks, width, epsilon, .. } = shape.blocks;
        let words = builder.table("words", &[shape.words, width], TABLE_BOUND);
        let places = builder.table("places", &[shape.places, width], TABLE_BOUND);
        let norm = builder.layer_norm("norm", width, epsilon);
        let blocks = (0..blocks).map(|number| Block::new(builder, number, shape.blocks)).collect();
        Ok(Self { shape, embedding: Embedding { words, places }, norm, blocks, distances: None })
    }

    /// Lays MPNet out, whose bias tells distances apart up to this `reach`.
    pub fn mpnet(builder: &mut Builder, shape: BertShape, reach: usize) -> Result<Self> {
        let bert = Self::new(builder, shape)?;
        let distances =
            builder.table("distances", &[shape.blocks.heads, 2 * reach + 1], TABLE_BOUND);
        Ok(Self { distances: Some(distances), ..bert })
    }

    fn through(
        &self,
        tape: &mut Tape,
        numbers: Range<usize>,
        mut x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor> {
        for number in numbers {
            let block = &self.blocks[number];
            let mut y = block.attend(tape, x.clone(), sequences, self.distances)?;
            if self.shape.pooling == Pooling::First && number + 1 == self.blocks.len() {
                keep_first(tape, sequences, [&mut x, &mut y])?;
            }
            x = tape.linear_then(&y, block.mix, Then::Add(&x))?;
            x = tape.layer_norm(&x, block.norms[0])?;

            y = block.widen(tape, x.clone())?;
            x = tape.linear_then(&y, block.contract, Then::Add(&x))?;
            x = tape.layer_norm(&x, block.norms[1])?;
        }
        Ok(x)
    }
}

impl Transformer for Bert {
    fn forward_from(
        &self,
        tape: &mut Tape,
        first: usize,
        x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor> {
        let x = self.through(tape, first..self.blocks.len(), x, sequences)?;
        match self.shape.pooling {
            Pooling::First => Ok(x),
            Pooling::Mean => tape.token_pool(&x, sequences, Pooling::Mean),
        }
    }
}

impl Module<Texts> for Bert {
    fn width(&self) -> usize {
        self.shape.blocks.width
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, texts: Texts) -> Result<Tensor> {
        let x = self.forward_to(tape, 0, &texts)?;
        self.forward_from(tape, 0, x, &texts.sequences)
    }
}

impl Tower<Texts> for Bert {
    fn forward_to(&self, tape: &mut Tape, end: usize, texts: &Texts) -> Result<Tensor> {
        let mut x = tape.embed([&texts.words, &texts.places], self.embedding, self.shape.dtype)?;
        x = tape.layer_norm(&x, self.norm)?;
        self.through(tape, 0..end, x, &texts.sequences)
    }
}
