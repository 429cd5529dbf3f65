//! BERT (Devlin and others, 2019), whose blocks normalise after each sum.

use std::ops::Range;
use std::rc::Rc;

use gsmax_autograd::{Embedding, LayerNorm, Pooling, Tape, Tensor, Then};
use gsmax_core::{DType, Device, Result, Sequences};

use crate::transformer::{Block, BlockShape, TABLE_BOUND, keep_first};
use crate::{Builder, Module, Transformer};

/// All that decides a [`Bert`].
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
}

/// A batch of texts on a device. They lie end to end, so none is padded.
#[derive(Clone)]
pub struct Texts {
    /// Each token's number in the vocabulary.
    pub words: Tensor,
    places: Tensor,
    /// Where each text starts and ends.
    pub sequences: Rc<Sequences>,
}

impl Texts {
    /// From the numbers of each text's tokens.
    pub fn upload(device: &Device, texts: &[Vec<u32>]) -> Result<Self> {
        let column = |values: Vec<u32>| Tensor::new(device.upload(&values)?, &[values.len()]);
        Ok(Self {
            words: column(texts.concat())?,
            places: column(texts.iter().flat_map(|text| 0..text.len() as u32).collect())?,
            sequences: device.sequences(&texts.iter().map(Vec::len).collect::<Vec<_>>())?.into(),
        })
    }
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
        Ok(Self { shape, embedding: Embedding { words, places }, norm, blocks })
    }

    /// The tokens that enter the block with the number `end`.
    pub fn forward_to(&self, tape: &mut Tape, end: usize, texts: &Texts) -> Result<Tensor> {
        let mut x = tape.embed([&texts.words, &texts.places], self.embedding, self.shape.dtype)?;
        x = tape.layer_norm(&x, self.norm)?;
        self.through(tape, 0..end, x, &texts.sequences)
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
            let mut y = block.attend(tape, x.clone(), sequences)?;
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
