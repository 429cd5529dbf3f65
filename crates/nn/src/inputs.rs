//! What the transformers take.

use std::rc::Rc;

use gsmax_autograd::Tensor;
use gsmax_core::ops::patches;
use gsmax_core::{Device, Result, Sequences};

/// A batch of texts on a device. They lie end to end, so none is padded.
#[derive(Clone)]
pub struct Texts {
    /// Each token's number in the vocabulary.
    pub words: Tensor,
    pub(crate) places: Tensor,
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

/// A batch of pictures on a device.
#[derive(Clone)]
pub struct Pictures {
    /// Their bytes, with the colours last.
    pub pixels: Tensor,
    /// Where the tokens of each start and end.
    pub sequences: Rc<Sequences>,
}

impl Pictures {
    /// From whole pictures that are to be `cut` in this way.
    pub fn upload(device: &Device, cut: patches::Shape, pixels: &[u8]) -> Result<Self> {
        let (count, side) = (pixels.len() / cut.bytes().max(1), cut.across * cut.patch);
        Ok(Self {
            pixels: Tensor::new(device.upload(pixels)?, &[count, side, side, 3])?,
            sequences: device.sequences(&vec![cut.tokens(); count])?.into(),
        })
    }
}
