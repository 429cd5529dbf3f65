//! What all networks share: a body, a global average and a linear layer.

use gsmax_autograd::{BatchNorm, Layout, Linear, Tape, Tensor};
use gsmax_core::rng::Rng;
use gsmax_core::{Error, Result};

use crate::builder::{Builder, Hidden, Scheme};
use crate::small::Small;
use crate::stack::{Plan, Stack};
use crate::wide_resnet::WideResnet;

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
    body: Layers,
    width: usize,
    linear: Linear,
    logit_norm: Option<BatchNorm>,
}

enum Layers {
    Small(Small),
    WideResnet(WideResnet),
    Stack(Stack),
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
            (None, Body::WideResnet { .. }) => Scheme::He,
            (None, Body::Small(_) | Body::Stack(_)) => Scheme::Plain,
        };
        let mut builder = Builder::new(scheme, hidden);
        let (body, features) = match blueprint.body {
            Body::Small(ref widths) => {
                let (body, features) = Small::new(&mut builder, image, widths, dropout)?;
                (Layers::Small(body), features)
            }
            Body::WideResnet { depth, width } => {
                let (body, features) =
                    WideResnet::new(&mut builder, image[2], depth, width, dropout)?;
                (Layers::WideResnet(body), features)
            }
            Body::Stack(ref plan) => {
                let (body, features) = Stack::new(&mut builder, image, plan, dropout)?;
                (Layers::Stack(body), features)
            }
        };
        let linear = builder.linear("linear", features, outputs);
        let logit_norm = normalise_logits.then(|| builder.bare_norm("logit_norm", outputs));
        let count = builder.layout.count();
        if count > MAX_PARAMETERS {
            return Err(Error::Invalid(format!(
                "the network has {count} parameters, but the limit is {MAX_PARAMETERS}"
            )));
        }
        Ok(Self { builder, body, width: features, linear, logit_norm })
    }

    /// Where each parameter and running statistic lies.
    pub fn layout(&self) -> &Layout {
        &self.builder.layout
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The flat buffer of parameters to start training from.
    pub fn initial_values(&self, rng: Rng) -> Vec<f32> {
        self.builder.initial_values(rng)
    }

    /// Runs a batch of images through the network. The body computes in their dtype.
    pub fn forward<'a>(&'a self, tape: &mut Tape<'a>, images: Tensor) -> Result<Output> {
        let maps = match &self.body {
            Layers::Small(body) => body.forward(tape, images)?,
            Layers::WideResnet(body) => body.forward(tape, images)?,
            Layers::Stack(body) => body.forward(tape, images)?,
        };
        let features = tape.average_pool(&maps)?;
        let mut logits = tape.linear(&features, self.linear)?;
        if let Some(norm) = &self.logit_norm {
            logits = tape.batch_norm(&logits, norm)?;
        }
        Ok(Output { features, logits })
    }
}
