//! Lays out a network's layers and draws their first values.

use gsmax_autograd::{Activation, BatchNorm, Conv, LayerNorm, Layout, Linear, Parameter};
use gsmax_core::rng::Rng;
use gsmax_core::{Error, Groups, Result, Temperature};
use rayon::prelude::*;

/// The activation of each of the body's layers.
#[derive(Debug, Clone, Copy)]
pub enum Hidden {
    /// The rectifier.
    Relu,
    /// GSMax.
    Gsmax {
        /// Channels per group; it must divide every width. A stack's layers have their own.
        group_size: usize,
        /// The divisor of the logits.
        temperature: Temperature,
    },
    /// The maximum of each group, in a stack.
    Maxout,
}

/// How weights are scaled at the start. All draw from a uniform distribution.
#[derive(Debug, Clone, Copy)]
pub enum Scheme {
    /// Within `±1 / sqrt(inputs)`: PyTorch's default.
    Plain,
    /// Convolutions with He's variance of `2 / inputs`, and biases of zero.
    He,
    /// Every weight within this bound, and biases of zero.
    Within(f64),
}

enum Init {
    Within(f64),
    ScaleAndShift,
    Constant(f32),
}

/// Lays out layers one after another. Each has a name, under which a model file holds its values.
pub struct Builder {
    pub(crate) layout: Layout,
    inits: Vec<Init>,
    scheme: Scheme,
    pub(crate) hidden: Hidden,
}

impl Builder {
    /// `hidden` is the activation that follows each [`norm`](Self::norm).
    pub fn new(scheme: Scheme, hidden: Hidden) -> Self {
        Self { layout: Layout::default(), inits: Vec::new(), scheme, hidden }
    }

    /// Where each parameter and running statistic lies.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// A convolution that keeps the size of the image, but for its stride.
    pub fn conv(
        &mut self,
        name: &str,
        [channels, filters]: [usize; 2],
        kernel: usize,
        stride: usize,
    ) -> Conv {
        let inputs = (kernel * kernel * channels) as f64;
        let init = Init::Within(match self.scheme {
            Scheme::Plain => inputs.recip().sqrt(),
            Scheme::He => (6.0 / inputs).sqrt(),
            Scheme::Within(bound) => bound,
        });
        let weight = self.parameter(name, "weight", &[filters, kernel, kernel, channels], init);
        Conv { weight, bias: None, stride, padding: kernel / 2 }
    }

    /// A linear layer with a bias.
    pub fn linear(&mut self, name: &str, inputs: usize, outputs: usize) -> Linear {
        let bound = match self.scheme {
            Scheme::Plain | Scheme::He => (inputs as f64).sqrt().recip(),
            Scheme::Within(bound) => bound,
        };
        self.inits.push(Init::Within(bound));
        let weight = self.layout.add_matrix(format!("{name}.weight"), outputs, inputs);
        Linear { weight, bias: self.bias(name, inputs, outputs) }
    }

    /// A bias for a layer that sums so many `inputs`.
    pub fn bias(&mut self, name: &str, inputs: usize, outputs: usize) -> Parameter {
        let bound = match self.scheme {
            Scheme::Plain => (inputs as f64).sqrt().recip(),
            Scheme::He | Scheme::Within(_) => 0.0,
        };
        self.parameter(name, "bias", &[outputs], Init::Within(bound))
    }

    /// A layer norm that starts with scales of 1 and shifts of 0.
    pub fn layer_norm(&mut self, name: &str, channels: usize, epsilon: f32) -> LayerNorm {
        let affine = self.parameter(name, "affine", &[2, channels], Init::ScaleAndShift);
        LayerNorm { affine, epsilon }
    }

    /// A tensor of any shape, whose values start within `±bound`.
    pub fn table(&mut self, name: &str, shape: &[usize], bound: f64) -> Parameter {
        self.parameter(name, "weight", shape, Init::Within(bound))
    }

    /// A factor for each channel, which starts at 1.
    pub fn scales(&mut self, name: &str, channels: usize) -> Parameter {
        self.parameter(name, "weight", &[channels], Init::Constant(1.0))
    }

    /// Has each later [`norm`](Self::norm) end in another activation.
    pub fn activate_with(&mut self, hidden: Hidden) {
        self.hidden = hidden;
    }

    /// A batch norm with scale and shift, then the hidden activation, then dropout.
    pub fn norm(&mut self, name: &str, channels: usize, dropout: f32) -> Result<BatchNorm> {
        let activation = match self.hidden {
            Hidden::Relu => Activation::Relu,
            Hidden::Gsmax { group_size, temperature } => {
                let groups = Groups::uniform(channels, group_size)
                    .map_err(|error| Error::Invalid(format!("GSMax after {name}: {error}")))?;
                Activation::Gsmax(groups, temperature)
            }
            Hidden::Maxout => return Err(Error::Invalid("only a stack can have Maxout".into())),
        };
        let affine = Some(self.parameter(name, "affine", &[2, channels], Init::ScaleAndShift));
        Ok(BatchNorm { affine, activation, dropout, ..self.bare_norm(name, channels) })
    }

    /// A batch norm and nothing else.
    pub fn bare_norm(&mut self, name: &str, channels: usize) -> BatchNorm {
        let running = self.layout.add_running(format!("{name}.running"), channels);
        BatchNorm { affine: None, running, activation: Activation::Identity, dropout: 0.0 }
    }

    /// The flat buffer of parameters. Each value depends on `rng` and its place alone.
    pub fn initial_values(&self, rng: Rng) -> Vec<f32> {
        let mut flat = vec![0.0; self.layout.flat_len()];
        for ((region, init), branch) in self.layout.parameters().iter().zip(&self.inits).zip(0..) {
            let (values, rng) = (&mut flat[region.range.clone()], rng.fork(branch));
            match *init {
                Init::ScaleAndShift => values[..region.range.len() / 2].fill(1.0),
                Init::Constant(value) => values.fill(value),
                Init::Within(bound) => {
                    values.par_iter_mut().with_min_len(1 << 16).enumerate().for_each(
                        |(at, value)| {
                            *value = (bound * (2.0 * rng.uniform(at as u32) - 1.0)) as f32
                        },
                    );
                }
            }
        }
        flat
    }

    fn parameter(&mut self, layer: &str, part: &str, shape: &[usize], init: Init) -> Parameter {
        self.inits.push(init);
        self.layout.add_parameter(format!("{layer}.{part}"), shape)
    }
}
