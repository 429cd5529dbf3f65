//! Pooled convolutions and then linear layers: the shape of the Maxout network and of AlexNet.

use gsmax_autograd::{BatchNorm, Conv, Linear, MaxPool, Tape, Tensor};
use gsmax_core::ops::conv;
use gsmax_core::{Error, Groups, Result, Temperature};

use crate::Hidden;
use crate::Module;
use crate::builder::Builder;

const POOL_STRIDE: usize = 2;

/// The layers of a [`Body::Stack`](crate::Body::Stack).
#[derive(Debug, Clone)]
pub struct Plan {
    /// Convolutions first, then linear layers.
    pub layers: Vec<Layer>,
    /// Whether a batch norm without scale or shift comes before each activation.
    pub normalise: bool,
    /// The fraction of the image's values that training drops.
    pub input_dropout: f32,
}

/// One layer with its activation.
#[derive(Debug, Clone, Copy)]
pub struct Layer {
    /// Its channels, before any group maximum.
    pub width: usize,
    /// `None` for a linear layer.
    pub window: Option<Window>,
    /// Channels in each of the activation's groups; the last has those that are left.
    pub group: usize,
}

/// What makes a layer a convolution.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    /// The side of a filter.
    pub kernel: usize,
    /// Zeros around the image.
    pub padding: usize,
    /// The side of a max pool of stride 2, which keeps windows that overhang the edge.
    pub pool: Option<usize>,
}

pub(crate) struct Stack {
    width: usize,
    input_dropout: f32,
    dropout: f32,
    levels: Vec<Level>,
}

struct Level {
    product: Product,
    norm: Option<BatchNorm>,
    activation: Activation,
}

enum Product {
    Conv(Conv, Option<MaxPool>),
    Linear(Linear),
}

enum Activation {
    Relu,
    Gsmax(Groups, Temperature),
    Maxout(Groups),
}

impl Stack {
    /// Dropout follows every activation.
    pub(crate) fn new(
        builder: &mut Builder,
        mut image: [usize; 3],
        plan: &Plan,
        dropout: f32,
    ) -> Result<Self> {
        let mut levels = Vec::new();
        for layer in &plan.layers {
            let name = format!("layers.{}", levels.len());
            let follows_linear =
                matches!(levels.last(), Some(Level { product: Product::Linear(_), .. }));
            let level = match layer.window.is_some() && follows_linear {
                true => Err(Error::Invalid("a convolution cannot follow a linear layer".into())),
                false => Level::new(builder, &name, &mut image, layer, plan.normalise),
            };
            levels.push(level.map_err(|error| Error::Invalid(format!("{name}: {error}")))?);
        }
        Ok(Self { input_dropout: plan.input_dropout, dropout, levels, width: image[2] })
    }
}

impl Module for Stack {
    fn width(&self) -> usize {
        self.width
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, images: Tensor) -> Result<Tensor> {
        let mut x = tape.dropout(&images, self.input_dropout)?;
        for Level { product, norm, activation } in &self.levels {
            x = match *product {
                Product::Conv(conv, None) => tape.conv(&x, conv)?,
                Product::Conv(conv, Some(pool)) => {
                    let maps = tape.conv(&x, conv)?;
                    tape.max_pool(&maps, pool)?
                }
                Product::Linear(linear) => tape.linear(&x, linear)?,
            };
            if let Some(norm) = norm {
                x = tape.batch_norm(&x, norm)?;
            }
            x = match activation {
                Activation::Relu => tape.relu(&x)?,
                Activation::Gsmax(groups, temperature) => tape.gsmax(&x, groups, *temperature)?,
                Activation::Maxout(groups) => tape.group_max(&x, groups)?,
            };
            tape.mark(&x)?;
            x = tape.dropout(&x, self.dropout)?;
        }
        Ok(x)
    }
}

impl Level {
    /// Also changes `image` from the shape of the layer's input to that of its output.
    fn new(
        builder: &mut Builder,
        name: &str,
        image: &mut [usize; 3],
        layer: &Layer,
        normalise: bool,
    ) -> Result<Self> {
        let &Layer { width, window, group } = layer;
        let (product, [rows, columns]) = match window {
            Some(window) => convolution(builder, name, *image, width, window, !normalise)?,
            None => (Product::Linear(builder.linear(name, image.iter().product(), width)), [1, 1]),
        };
        let sizes: Vec<_> = (0..width).step_by(group).map(|at| group.min(width - at)).collect();
        let groups = Groups::ragged(width, &sizes)?;
        let (activation, channels) = match builder.hidden {
            Hidden::Relu => (Activation::Relu, width),
            Hidden::Gsmax { temperature, .. } => (Activation::Gsmax(groups, temperature), width),
            Hidden::Maxout => (Activation::Maxout(groups), sizes.len()),
        };
        *image = [rows, columns, channels];
        let norm = normalise.then(|| builder.bare_norm(&format!("{name}.norm"), width));
        Ok(Self { product, norm, activation })
    }
}

/// The layer, and the rows and columns of its output.
fn convolution(
    builder: &mut Builder,
    name: &str,
    [height, width, channels]: [usize; 3],
    filters: usize,
    Window { kernel, padding, pool }: Window,
    has_bias: bool,
) -> Result<(Product, [usize; 2])> {
    let shape =
        conv::Shape { batch: 1, height, width, channels, filters, kernel, stride: 1, padding };
    shape.validate()?;
    let mut output = shape.output();
    let pool =
        pool.map(|window| MaxPool { window, stride: POOL_STRIDE, padding: 0, round_up: true });
    if let Some(pool) = pool {
        output = pool.over(output)?.output();
    }
    let conv = builder.conv(name, [channels, filters], kernel, 1);
    let bias = has_bias.then(|| builder.bias(name, kernel * kernel * channels, filters));
    Ok((Product::Conv(Conv { padding, bias, ..conv }, pool), [output[1], output[2]]))
}
