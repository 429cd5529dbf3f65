//! Wide ResNets (Zagoruyko and Komodakis), with pre-activation blocks.

use gsmax_autograd::{BatchNorm, Conv, Tape, Tensor};
use gsmax_core::{Error, Result};

use crate::Module;
use crate::builder::Builder;

const STEM_WIDTH: usize = 16;

pub(crate) struct WideResnet {
    width: usize,
    stem: Conv,
    blocks: Vec<Block>,
    norm: BatchNorm,
}

struct Block {
    norm1: BatchNorm,
    conv1: Conv,
    norm2: BatchNorm,
    conv2: Conv,
    /// Takes the place of the identity where the block changes the shape.
    shortcut: Option<Conv>,
}

impl WideResnet {
    /// Dropout lies within each block.
    pub(crate) fn new(
        builder: &mut Builder,
        channels: usize,
        depth: usize,
        width: usize,
        dropout: f32,
    ) -> Result<Self> {
        if depth < 10 || depth % 6 != 4 || width == 0 {
            return Err(Error::Invalid(format!(
                "there is no Wide ResNet of depth {depth} and width {width}: the depth is one of \
                 10, 16, 22, 28, ... and the width is at least 1"
            )));
        }
        let stem = builder.conv("stem", [channels, STEM_WIDTH], 3, 1);
        let (mut blocks, mut channels) = (Vec::new(), STEM_WIDTH);
        for stage in 0..3 {
            let filters = (STEM_WIDTH << stage) * width;
            for within in 0..(depth - 4) / 6 {
                let stride = if stage > 0 && within == 0 { 2 } else { 1 };
                let name = |layer| format!("blocks.{}.{layer}", blocks.len());
                blocks.push(Block {
                    norm1: builder.norm(&name("norm1"), channels, 0.0)?,
                    conv1: builder.conv(&name("conv1"), [channels, filters], 3, stride),
                    norm2: builder.norm(&name("norm2"), filters, dropout)?,
                    conv2: builder.conv(&name("conv2"), [filters, filters], 3, 1),
                    shortcut: (channels != filters)
                        .then(|| builder.conv(&name("shortcut"), [channels, filters], 1, stride)),
                });
                channels = filters;
            }
        }
        Ok(Self { stem, blocks, norm: builder.norm("norm", channels, 0.0)?, width: channels })
    }
}

impl Module for WideResnet {
    fn width(&self) -> usize {
        self.width
    }

    /// A block hands on its two branches unadded: the next batch norm adds them as it reads them.
    fn forward<'a>(&'a self, tape: &mut Tape<'a>, images: Tensor) -> Result<Tensor> {
        let (mut x, mut skip) = (tape.conv(&images, self.stem)?, None);
        for block in &self.blocks {
            let (sum, activated) = tape.add_and_batch_norm(&x, skip.as_ref(), &block.norm1)?;
            skip = Some(match block.shortcut {
                Some(shortcut) => {
                    tape.mark(&activated)?;
                    tape.conv(&activated, shortcut)?
                }
                None => sum,
            });
            x = tape.conv(&activated, block.conv1)?;
            x = tape.batch_norm(&x, &block.norm2)?;
            x = tape.conv(&x, block.conv2)?;
        }
        x = tape.add_and_batch_norm(&x, skip.as_ref(), &self.norm)?.1;
        tape.mark(&x)?;
        Ok(x)
    }
}
