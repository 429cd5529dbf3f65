//! What all networks share: a body, a global average and a linear layer.

use gsmax_autograd::{Layout, Tape, Tensor};
use gsmax_core::rng::Rng;
use gsmax_core::{Error, Result};

use crate::builder::{Builder, Hidden, Scheme};
use crate::small::Small;
use crate::stack::{Plan, Stack};
use crate::wide_resnet::WideResnet;
use crate::{Design, LastLayer, Module, Resnet, ResnetShape};

/// The training kernels index with 32 bits.
const MAX_PARAMETERS: usize = 1 << 30;

/// The convolutional part of a network.
#[derive(Debug, Clone)]
pub enum Body {
    /// The widths of each stage's 3×3 convolutions. A 2×2 max pool lies between stages.
    Small(Vec<Vec<usize>>),
    /// WRN-`depth`-`width`.
    WideResnet {
        /// 4 more than a multiple of 6.
        depth: usize,
        /// The stages have 16, 32 and 64 times this many channels.
        width: usize,
    },
    /// Pooled convolutions, then linear layers.
    Stack(Plan),
    /// A ResNet as torchvision has it, for large pictures.
    Resnet(ResnetShape),
}

/// Everything that decides a network's shape.
#[derive(Debug, Clone)]
pub struct Blueprint {
    /// Height, width and channels of one image.
    pub image: [usize; 3],
    /// The convolutional part.
    pub body: Body,
    /// The body's activation.
    pub hidden: Hidden,
    /// The fraction of activations dropped in training.
    pub dropout: f32,
    /// A bound for all first weights, in place of one that suits each layer.
    pub initial_weights: Option<f64>,
    /// The number of logits.
    pub outputs: usize,
    /// Whether a batch norm without scale or shift follows the linear layer.
    pub normalise_logits: bool,
}

/// A network's layers. Their values live in [`gsmax_autograd::Parameters`].
pub struct Network {
    builder: Builder,
    body: Box<dyn Module>,
    last: LastLayer,
}

/// What a network makes of a batch, in `f32` whatever the images are.
pub struct Output {
    /// The input of the linear layer.
    pub features: Tensor,
    /// The input of the head.
    pub logits: Tensor,
}

impl Network {
    /// Lays the network out, without allocating its values.
    pub fn new(blueprint: &Blueprint) -> Result<Self> {
        let &Blueprint { image, hidden, dropout, outputs, normalise_logits, .. } = blueprint;
        let scheme = match (blueprint.initial_weights, &blueprint.body) {
            (Some(bound), _) => Scheme::Within(bound),
            (None, Body::WideResnet { .. } | Body::Resnet(_)) => Scheme::He,
            (None, Body::Small(_) | Body::Stack(_)) => Scheme::Plain,
        };
        let mut builder = Builder::new(scheme, hidden);
        let body: Box<dyn Module> = match blueprint.body {
            Body::Small(ref widths) => Box::new(Small::new(&mut builder, image, widths, dropout)?),
            Body::WideResnet { depth, width } => {
                Box::new(WideResnet::new(&mut builder, image[2], depth, width, dropout)?)
            }
            Body::Stack(ref plan) => Box::new(Stack::new(&mut builder, image, plan, dropout)?),
            Body::Resnet(shape) => Box::new(Resnet::within(&mut builder, image[2], shape)?),
        };
        Self::around(body, builder, outputs, normalise_logits)
    }

    /// A network with a body of your own `design`, for images of this height, width and channels.
    pub fn designed(
        design: Design,
        image: [usize; 3],
        outputs: usize,
        normalise_logits: bool,
    ) -> Result<Self> {
        let mut builder = Builder::new(Scheme::Plain, Hidden::Relu);
        Self::around(design(&mut builder, image)?, builder, outputs, normalise_logits)
    }

    fn around(
        body: Box<dyn Module>,
        mut builder: Builder,
        outputs: usize,
        normalise_logits: bool,
    ) -> Result<Self> {
        let last = LastLayer::new(&mut builder, body.width(), outputs, normalise_logits);
        let count = builder.layout.count();
        if count > MAX_PARAMETERS {
            return Err(Error::Invalid(format!(
                "the network has {count} parameters, but the limit is {MAX_PARAMETERS}"
            )));
        }
        Ok(Self { builder, body, last })
    }

    /// Where each parameter and running statistic lies.
    pub fn layout(&self) -> &Layout {
        &self.builder.layout
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.body.width()
    }

    /// The flat buffer of parameters to start training from.
    pub fn initial_values(&self, rng: Rng) -> Vec<f32> {
        self.builder.initial_values(rng)
    }

    /// The input of the linear layer.
    pub fn features<'a>(&'a self, tape: &mut Tape<'a>, images: Tensor) -> Result<Tensor> {
        let maps = self.body.forward(tape, images)?;
        tape.average_pool(&maps)
    }

    /// Runs a batch of images through the network. The body computes in their dtype.
    pub fn forward<'a>(&'a self, tape: &mut Tape<'a>, images: Tensor) -> Result<Output> {
        let features = self.features(tape, images)?;
        let logits = self.last.forward(tape, features.clone())?;
        Ok(Output { features, logits })
    }
}
