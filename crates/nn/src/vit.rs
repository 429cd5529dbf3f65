//! The vision transformer (Dosovitskiy and others, 2021), whose blocks normalise before each branch.
//! DINOv2 (Oquab and others, 2024) also scales each branch's channels.

use std::ops::Range;
use std::rc::Rc;

use gsmax_autograd::{LayerNorm, Linear, Parameter, Pooling, Tape, Tensor, Then};
use gsmax_core::ops::patches;
use gsmax_core::{DType, Result, Sequences};

use crate::transformer::{Block, BlockShape, TABLE_BOUND, keep_first};
use crate::{Builder, Module, Pictures, Tower, Transformer};

/// All that decides a [`Vit`].
#[derive(Debug, Clone, Copy)]
pub struct VitShape {
    /// Its blocks.
    pub blocks: BlockShape,
    /// The side of a picture, which is a multiple of `patch`.
    pub pixels: usize,
    /// The side of a patch.
    pub patch: usize,
    /// Whether the branches have scales. For inference they can be folded into the weights instead.
    pub has_scales: bool,
    /// The type of its activations.
    pub dtype: DType,
}

impl VitShape {
    /// How a picture is cut.
    pub fn patches(self) -> patches::Shape {
        patches::Shape {
            across: self.pixels / self.patch.max(1),
            patch: self.patch,
            has_class: true,
        }
    }
}

/// From pictures to their class tokens.
pub struct Vit {
    shape: VitShape,
    embed: Linear,
    /// What is added to each token. The class token has no patch, so this is all that it starts with.
    positions: Parameter,
    blocks: Vec<(Block, [Option<Parameter>; 2])>,
    norm: LayerNorm,
}

impl Vit {
    /// Lays it out.
    pub fn new(builder: &mut Builder, shape: VitShape) -> Result<Self> {
        shape.blocks.validate()?;
        let (BlockShape { blocks, width, epsilon, .. }, cut) = (shape.blocks, shape.patches());
        let embed = builder.linear("embed", cut.width(), width);
        let positions = builder.table("positions", &[cut.tokens(), width], TABLE_BOUND);
        let block = |number| {
            let block = Block::new(builder, number, shape.blocks);
            let scales = |at| {
                shape
                    .has_scales
                    .then(|| builder.scales(&format!("blocks.{number}.scale{at}"), width))
            };
            (block, [0, 1].map(scales))
        };
        let blocks = (0..blocks).map(block).collect();
        Ok(Self {
            shape,
            embed,
            positions,
            blocks,
            norm: builder.layer_norm("norm", width, epsilon),
        })
    }

    fn through(
        &self,
        tape: &mut Tape,
        numbers: Range<usize>,
        mut x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor> {
        for number in numbers {
            let (block, scales) = &self.blocks[number];
            if tape.is_watching() && self.shape.blocks.marks_before(number) {
                let class_tokens = tape.token_pool(&x, sequences, Pooling::First)?;
                tape.mark(&class_tokens)?;
            }
            let mut y = tape.layer_norm(&x, block.norms[0])?;
            y = block.attend(tape, y, sequences, None)?;
            if number + 1 == self.blocks.len() {
                keep_first(tape, sequences, [&mut x, &mut y])?;
            }
            x = add_branch(tape, &x, y, block.mix, scales[0])?;

            y = tape.layer_norm(&x, block.norms[1])?;
            y = block.widen(tape, y)?;
            x = add_branch(tape, &x, y, block.contract, scales[1])?;
        }
        Ok(x)
    }
}

impl Transformer for Vit {
    fn forward_from(
        &self,
        tape: &mut Tape,
        first: usize,
        mut x: Tensor,
        sequences: &Rc<Sequences>,
    ) -> Result<Tensor> {
        x = self.through(tape, first..self.blocks.len(), x, sequences)?;
        x = tape.layer_norm(&x, self.norm)?;
        tape.mark(&x)?;
        Ok(x)
    }
}

impl Tower<Pictures> for Vit {
    fn forward_to(&self, tape: &mut Tape, end: usize, pictures: &Pictures) -> Result<Tensor> {
        let mut x = tape.patches(&pictures.pixels, self.shape.patch, true, self.shape.dtype)?;
        let positions = tape.parameter(self.positions, self.shape.dtype)?;
        x = tape.linear_then(&x, self.embed, Then::Add(&positions))?;
        self.through(tape, 0..end, x, &pictures.sequences)
    }
}

impl Module<Pictures> for Vit {
    fn width(&self) -> usize {
        self.shape.blocks.width
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, pictures: Pictures) -> Result<Tensor> {
        let x = self.forward_to(tape, 0, &pictures)?;
        self.forward_from(tape, 0, x, &pictures.sequences)
    }
}

/// `x + scales · last(y)`.
fn add_branch(
    tape: &mut Tape,
    x: &Tensor,
    mut y: Tensor,
    last: Linear,
    scales: Option<Parameter>,
) -> Result<Tensor> {
    let Some(scales) = scales else { return tape.linear_then(&y, last, Then::Add(x)) };
    let scales = tape.parameter(scales, x.dtype())?;
    y = tape.linear(&y, last)?;
    y = tape.multiply(&y, &scales)?;
    tape.add(x, &y)
}
