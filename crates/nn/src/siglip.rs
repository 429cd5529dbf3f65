//! SigLIP (Zhai and others, 2023): two towers that put a picture near the texts that describe it.

use std::rc::Rc;

use gsmax_autograd::{Embedding, LayerNorm, Linear, Parameter, Pooling, Tape, Tensor, Then};
use gsmax_core::ops::gelu::Curve;
use gsmax_core::ops::patches;
use gsmax_core::{Result, Sequences};

use crate::transformer::{Block, BlockShape, TABLE_BOUND, keep_first};
use crate::{BertShape, Builder, Module, Pictures, Texts, Tower, Transformer, VitShape};

/// From pictures to their features.
pub struct SiglipPictures {
    shape: VitShape,
    embed: Linear,
    positions: Parameter,
    blocks: Vec<Block>,
    /// Gathers the patches with a learnt query. That is its bias, so each token has the same one.
    probe: Block,
}

/// From texts to their features. The first token stands for a text.
pub struct SiglipTexts {
    shape: BertShape,
    embedding: Embedding,
    blocks: Vec<Block>,
    norm: LayerNorm,
    head: Linear,
}

impl SiglipPictures {
    /// Lays it out. The probe is the block after the last.
    pub fn new(builder: &mut Builder, shape: VitShape) -> Result<Self> {
        shape.blocks.validate()?;
        let (BlockShape { blocks, width, .. }, cut) =
            (shape.blocks, patches::Shape { has_class: false, ..shape.patches() });
        Ok(Self {
            shape,
            embed: builder.linear("embed", cut.width(), width),
            positions: builder.table("positions", &[cut.tokens(), width], TABLE_BOUND),
            blocks: (0..blocks).map(|number| Block::new(builder, number, shape.blocks)).collect(),
            probe: Block::new(builder, blocks, shape.blocks),
        })
    }
}

impl Transformer for SiglipPictures {
    fn forward_from(
        &self,
        tape: &mut Tape,
        first: usize,
        mut x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor> {
        for (number, block) in self.blocks.iter().enumerate().skip(first) {
            if tape.is_watching() && self.shape.blocks.marks_before(number) {
                let means = tape.token_pool(&x, sequences, Pooling::Mean)?;
                tape.mark(&means)?;
            }
            x = pass(tape, block, x, sequences, false)?;
        }
        x = tape.layer_norm(&x, self.probe.norms[0])?;
        x = self.probe.attend(tape, x, sequences, None)?;
        keep_first(tape, sequences, [&mut x])?;
        x = tape.linear(&x, self.probe.mix)?;
        x = refine(tape, &self.probe, x)?;
        tape.mark(&x)?;
        Ok(x)
    }
}

impl Tower<Pictures> for SiglipPictures {
    fn forward_to(&self, tape: &mut Tape, end: usize, pictures: &Pictures) -> Result<Tensor> {
        let mut x = tape.patches(&pictures.pixels, self.shape.patch, false, self.shape.dtype)?;
        let positions = tape.parameter(self.positions, self.shape.dtype)?;
        x = tape.linear_then(&x, self.embed, Then::Add(&positions))?;
        self.blocks[..end]
            .iter()
            .try_fold(x, |x, block| pass(tape, block, x, &pictures.sequences, false))
    }
}

impl Module<Pictures> for SiglipPictures {
    fn width(&self) -> usize {
        self.shape.blocks.width
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, pictures: Pictures) -> Result<Tensor> {
        let x = self.forward_to(tape, 0, &pictures)?;
        self.forward_from(tape, 0, x, &pictures.sequences)
    }
}

impl SiglipTexts {
    /// Lays it out.
    pub fn new(builder: &mut Builder, shape: BertShape) -> Result<Self> {
        shape.blocks.validate()?;
        let BlockShape { blocks, width, epsilon, .. } = shape.blocks;
        let words = builder.table("words", &[shape.words, width], TABLE_BOUND);
        let places = builder.table("places", &[shape.places, width], TABLE_BOUND);
        Ok(Self {
            shape,
            embedding: Embedding { words, places },
            blocks: (0..blocks).map(|number| Block::new(builder, number, shape.blocks)).collect(),
            norm: builder.layer_norm("norm", width, epsilon),
            head: builder.linear("head", width, width),
        })
    }
}

impl Transformer for SiglipTexts {
    fn forward_from(
        &self,
        tape: &mut Tape,
        first: usize,
        mut x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor> {
        for (number, block) in self.blocks.iter().enumerate().skip(first) {
            x = pass(tape, block, x, sequences, number + 1 == self.blocks.len())?;
        }
        x = tape.layer_norm(&x, self.norm)?;
        tape.linear(&x, self.head)
    }
}

impl Tower<Texts> for SiglipTexts {
    fn forward_to(&self, tape: &mut Tape, end: usize, texts: &Texts) -> Result<Tensor> {
        let x = tape.embed([&texts.words, &texts.places], self.embedding, self.shape.dtype)?;
        self.blocks[..end]
            .iter()
            .try_fold(x, |x, block| pass(tape, block, x, &texts.sequences, false))
    }
}

impl Module<Texts> for SiglipTexts {
    fn width(&self) -> usize {
        self.shape.blocks.width
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, texts: Texts) -> Result<Tensor> {
        let x = self.forward_to(tape, 0, &texts)?;
        self.forward_from(tape, 0, x, &texts.sequences)
    }
}

/// One block, which may give `only_first` tokens.
fn pass(
    tape: &mut Tape,
    block: &Block,
    mut x: Tensor,
    sequences: &Rc<Sequences>,
    only_first: bool,
) -> Result<Tensor> {
    let mut y = tape.layer_norm(&x, block.norms[0])?;
    y = block.attend(tape, y, sequences, None)?;
    if only_first {
        keep_first(tape, sequences, [&mut x, &mut y])?;
    }
    x = tape.linear_then(&y, block.mix, Then::Add(&x))?;
    refine(tape, block, x)
}

/// Adds the two-layer network's branch.
fn refine(tape: &mut Tape, block: &Block, x: Tensor) -> Result<Tensor> {
    let mut y = tape.layer_norm(&x, block.norms[1])?;
    y = tape.linear(&y, block.expand)?;
    y = tape.gelu_along(&y, Curve::Tanh)?;
    tape.linear_then(&y, block.contract, Then::Add(&x))
}
