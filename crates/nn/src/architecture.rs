//! A network as a recipe or a model file describes it.

use gsmax_core::{Error, Result, Temperature};
use serde::{Deserialize, Serialize};

use crate::{Blueprint, Body, Hidden, Layer, Network, Plan, ResnetShape, Window};

const SMALL_WIDTHS: [&[usize]; 4] = [&[32], &[64], &[128, 128], &[128]];

/// The `network` table of a recipe.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Architecture {
    /// `small`, `stack`, `resnet`, or a Wide ResNet such as `wrn-28-10`.
    pub name: String,
    /// The small network's [widths](Body::Small).
    pub widths: Option<Vec<Vec<usize>>>,
    /// The fraction of activations dropped in training.
    pub dropout: f64,
    /// A bound for all first weights, in place of one that suits each layer.
    pub initial_weights: Option<f64>,
    /// GSMax in place of every ReLU.
    pub gsmax: Option<HiddenGsmax>,
    /// A stack's layers.
    pub stack: Option<StackSettings>,
    /// A ResNet's blocks.
    pub resnet: Option<ResnetShape>,
    /// The pretrained ResNet whose blocks and weights it starts from.
    pub pretrained: Option<String>,
}

impl Default for Architecture {
    fn default() -> Self {
        let (widths, initial_weights, gsmax, stack, resnet, pretrained) = Default::default();
        Self {
            name: "small".into(),
            widths,
            dropout: 0.0,
            initial_weights,
            gsmax,
            stack,
            resnet,
            pretrained,
        }
    }
}

/// GSMax in place of every ReLU.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HiddenGsmax {
    /// The channels in a group.
    pub group_size: usize,
    /// The divisor of the logits.
    pub temperature: f64,
}

impl Default for HiddenGsmax {
    fn default() -> Self {
        Self { group_size: 2, temperature: 1.0 }
    }
}

/// The `network.stack` table of a recipe.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StackSettings {
    /// Whether each group's maximum is the activation.
    pub maxout: bool,
    /// Whether a batch norm without scale or shift comes before each activation.
    pub normalise: bool,
    /// The fraction of the image's values that training drops.
    pub input_dropout: f64,
    /// Convolutions first, then linear layers.
    pub layers: Vec<StackLayer>,
}

/// A convolution if it has a kernel, and otherwise a linear layer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StackLayer {
    /// Its channels, before any group maximum.
    pub width: usize,
    /// The side of a filter.
    pub kernel: Option<usize>,
    /// Zeros around the image; half the kernel by default.
    pub padding: Option<usize>,
    /// The side of a max pool of stride 2.
    pub pool: Option<usize>,
    /// The channels in each of the activation's groups.
    pub group: Option<usize>,
}

impl Architecture {
    /// Stands for a body of the user's own [design](crate::Design), which no file can describe.
    pub fn own() -> Self {
        Self { name: "own".into(), ..Self::default() }
    }

    /// The network for images of this height, width and number of channels.
    pub fn network(
        &self,
        image: [usize; 3],
        outputs: usize,
        normalise_logits: bool,
    ) -> Result<Network> {
        Network::new(&Blueprint {
            image,
            body: self.body()?,
            hidden: self.hidden()?,
            dropout: self.dropout as f32,
            initial_weights: self.initial_weights,
            outputs,
            normalise_logits,
        })
    }

    /// Its convolutional part.
    pub fn body(&self) -> Result<Body> {
        let name = self.name.as_str();
        match (name, name.strip_prefix("wrn-").and_then(|it| it.split_once('-'))) {
            ("small", _) => {
                Ok(Body::Small(self.widths.clone().unwrap_or(SMALL_WIDTHS.map(Vec::from).into())))
            }
            ("resnet", _) => Ok(Body::Resnet(self.resnet.unwrap_or_default())),
            ("stack", _) => self.plan().map(Body::Stack),
            (_, Some((depth, width)))
                if let (Ok(depth), Ok(width)) = (depth.parse(), width.parse()) =>
            {
                Ok(Body::WideResnet { depth, width })
            }
            _ => Err(Error::Invalid(format!(
                "its name is {name:?}, but it must be small, stack, resnet or wrn-DEPTH-WIDTH"
            ))),
        }
    }

    /// The activation of its body.
    pub fn hidden(&self) -> Result<Hidden> {
        Ok(match self.gsmax {
            Some(HiddenGsmax { group_size, temperature }) => {
                Hidden::Gsmax { group_size, temperature: Temperature::new(temperature as f32)? }
            }
            None if self.stack.as_ref().is_some_and(|stack| stack.maxout) => Hidden::Maxout,
            None => Hidden::Relu,
        })
    }

    /// The size of the groups that the first layer has, or would have with GSMax.
    pub fn first_group(&self) -> usize {
        self.group_of(self.stack.as_ref().and_then(|stack| stack.layers.first()))
    }

    fn group_of(&self, layer: Option<&StackLayer>) -> usize {
        layer.and_then(|layer| layer.group).unwrap_or(self.gsmax.unwrap_or_default().group_size)
    }

    fn plan(&self) -> Result<Plan> {
        let StackSettings { normalise, input_dropout, layers, .. } =
            self.stack.clone().unwrap_or_default();
        let layer = |layer: &StackLayer| {
            let &StackLayer { width, kernel, padding, pool, .. } = layer;
            if kernel.is_none() && padding.or(pool).is_some() {
                return Err(Error::Invalid("a layer has padding or a pool, but no kernel".into()));
            }
            let window = kernel.map(|kernel| Window {
                kernel,
                padding: padding.unwrap_or(kernel / 2),
                pool,
            });
            Ok(Layer { width, window, group: self.group_of(Some(layer)) })
        };
        let layers = layers.iter().map(layer).collect::<Result<_>>()?;
        Ok(Plan { layers, normalise, input_dropout: input_dropout as f32 })
    }
}
