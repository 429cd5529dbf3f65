//! What every encoder does, and what it may do besides.

use std::fmt::{self, Display, Formatter};

use gsmax_analysis::FirstLayer;
use gsmax_autograd::Region;
use gsmax_core::{DType, bf16};
use gsmax_data::{Images, Items, Values};
use gsmax_nn::{BlockShape, Builder, Tensors, Transformer};
use serde::{Deserialize, Serialize};

use crate::{Error, Export, Result};

/// What an encoder takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// Pictures, resized to this height and width, with one channel or three.
    Pictures([usize; 3]),
    /// Texts, or the first 128 KiB of longer ones.
    Texts,
    /// Rows of so many numbers.
    Vectors(usize),
    /// So many columns of measurements.
    Measurements(usize),
}

impl Display for Input {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Pictures(_) => f.write_str("images"),
            Self::Texts => f.write_str("texts"),
            Self::Vectors(width) => write!(f, "rows of {width} numbers"),
            Self::Measurements(count) => write!(f, "{count} columns of measurements"),
        }
    }
}

/// One item or more, in the form that an encoder's [`Input`] asks for.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Batch<'a> {
    /// Decoded pictures.
    Pictures(&'a Images),
    /// Texts, of which some may be empty.
    Texts(&'a [&'a str]),
    /// Rows, one after another.
    Vectors(&'a [f32]),
    /// Columns with so many rows.
    Measurements(&'a [Values], usize),
}

impl<'a> Batch<'a> {
    /// The pictures, or an error if it holds something else.
    pub fn pictures(self) -> Result<&'a Images> {
        if let Self::Pictures(it) = self { Ok(it) } else { Err(Error::WrongInput("images".into())) }
    }

    /// The texts, or an error if it holds something else.
    pub fn texts(self) -> Result<&'a [&'a str]> {
        if let Self::Texts(it) = self { Ok(it) } else { Err(Error::WrongInput("texts".into())) }
    }

    /// The rows, or an error if it holds something else.
    pub fn vectors(self) -> Result<&'a [f32]> {
        if let Self::Vectors(it) = self { Ok(it) } else { Err(Error::WrongInput("vectors".into())) }
    }
}

/// Turns a batch of items into rows of features. Only the first three methods are needed; the
/// others make a run faster, or its report and its model file fuller.
pub trait Encoder {
    /// What it takes.
    fn input(&self) -> Input;

    /// The number of features that it gives each item.
    fn width(&self) -> usize;

    /// A row of features for each item.
    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>>;

    /// What its layers make of the items, from the input to the last, each with a row for each item.
    fn layers(&mut self, batch: Batch) -> Result<Vec<Vec<f32>>> {
        Ok(vec![self.encode(batch)?])
    }

    /// With this, its [layers](Self::layers) are cached for each picture or text, and the last of
    /// them is taken for the features.
    fn signature(&self) -> Option<Signature> {
        None
    }

    /// How many pictures or texts it likes in a batch. An encoding that is stopped loses one batch.
    fn batch_size(&self) -> usize {
        256
    }

    /// How many of these texts are too long for it, so that it reads only their start.
    fn count_cut(&self, _texts: &[&str]) -> usize {
        0
    }

    /// What it cannot make sense of in these items, such as letters that it does not know.
    fn warnings(&self, _items: &Items) -> Vec<String> {
        Vec::new()
    }

    /// A name for each feature, if they have any.
    fn feature_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// For each item, the gradient at the input of its row of `seeds` times its features.
    fn input_gradients(&mut self, _batch: Batch, _seeds: &[f32]) -> Result<Option<Vec<f32>>> {
        Ok(None)
    }

    /// For each row of `directions`, an input whose features lie far along it, if such can be made.
    fn exciting_inputs(&mut self, _directions: &[f32], _seed: u64) -> Result<Option<Vec<f32>>> {
        Ok(None)
    }

    /// The filters that it applies to the pixels.
    fn first_layer(&self) -> Result<Option<FirstLayer>> {
        Ok(None)
    }

    /// Its network as a list of steps, for PyTorch and ONNX.
    fn export(&mut self) -> Result<Option<Export>> {
        Ok(None)
    }

    /// Its networks that can be trained further.
    fn tunables(&mut self) -> Vec<&mut dyn Tunable> {
        Vec::new()
    }

    /// What a model file needs to [restore](crate::restore) it. Without that, a run's model takes
    /// the features themselves, as embeddings.
    fn store(&self) -> Result<Option<(StoredEncoder, Tensors)>> {
        Ok(None)
    }
}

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

/// What an encoder's results are cached under.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signature {
    /// Letters and digits that differ between encoders that could give an item different features.
    pub fingerprint: String,
    /// The width of each of its [layers](Encoder::layers).
    pub widths: Vec<usize>,
}

/// What a model file says about its encoder, beside the weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredEncoder {
    /// The kind of encoder, such as `resnet`.
    pub family: String,
    /// Whatever that family needs to know.
    pub settings: serde_json::Value,
}

impl StoredEncoder {
    pub(crate) fn new(family: &str, settings: &impl Serialize) -> Self {
        let settings = serde_json::to_value(settings).expect("settings are plain data");
        Self { family: family.into(), settings }
    }
}
