//! ResNets (He, Zhang, Ren and Sun) as timm and torchvision lay them out, for their features.

use gsmax_autograd::{Activation, BatchNorm, Conv, Layout, MaxPool, Tape, Tensor};
use gsmax_core::Result;
use serde::{Deserialize, Serialize};

use crate::builder::{Builder, Scheme};
use crate::{Hidden, Module};

const STEM_WIDTH: usize = 64;
const STEM_POOL: MaxPool = MaxPool { window: 3, stride: 2, padding: 1, round_up: false };

/// A ResNet without its classifier. Its layers have the names that those libraries give them.
pub struct Resnet {
    layout: Layout,
    stem: Unit,
    blocks: Vec<Block>,
    layers: Vec<usize>,
}

/// The `network.resnet` table of a recipe. The default is ResNet-18.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResnetShape {
    /// The blocks of each stage.
    pub depths: [usize; 4],
    /// Whether a block has three convolutions, as in ResNet-50, and not two.
    pub has_bottlenecks: bool,
}

impl Default for ResnetShape {
    fn default() -> Self {
        Self { depths: [2; 4], has_bottlenecks: false }
    }
}

struct Unit(Conv, BatchNorm);

struct Block {
    branch: Vec<Unit>,
    shortcut: Option<Unit>,
}

impl Resnet {
    /// `depths` are the blocks of each stage: ResNet-18 has two plain ones in each.
    pub fn new(depths: [usize; 4], has_bottlenecks: bool) -> Result<Self> {
        Self::within(
            &mut Builder::new(Scheme::He, Hidden::Relu),
            3,
            ResnetShape { depths, has_bottlenecks },
        )
    }

    pub(crate) fn within(
        builder: &mut Builder,
        channels: usize,
        shape: ResnetShape,
    ) -> Result<Self> {
        let ResnetShape { depths, has_bottlenecks } = shape;
        let mut unit =
            |[conv, norm]: [String; 2], widths: [usize; 2], kernel, stride, activation| {
                let conv = builder.conv(&conv, widths, kernel, stride);
                Result::<_>::Ok(Unit(
                    conv,
                    BatchNorm { activation, ..builder.norm(&norm, widths[1], 0.0)? },
                ))
            };
        let stem =
            unit(["conv1".into(), "bn1".into()], [channels, STEM_WIDTH], 7, 2, Activation::Relu)?;
        let (mut blocks, mut layers, mut width) = (Vec::new(), Vec::new(), STEM_WIDTH);
        for (stage, depth) in depths.into_iter().enumerate() {
            for block in 0..depth {
                let name = |layer: &str| format!("layer{}.{block}.{layer}", stage + 1);
                let (inner, stride) =
                    (STEM_WIDTH << stage, if stage > 0 && block == 0 { 2 } else { 1 });
                // Filters, kernel and stride.
                let plan = match has_bottlenecks {
                    true => &[(inner, 1, 1), (inner, 3, stride), (4 * inner, 1, 1)][..],
                    false => &[(inner, 3, stride), (inner, 3, 1)],
                };
                let (input, mut branch) = (width, Vec::new());
                for (number, &(filters, kernel, stride)) in (1..).zip(plan) {
                    let names = ["conv", "bn"].map(|layer| name(&format!("{layer}{number}")));
                    let activation =
                        if number < plan.len() { Activation::Relu } else { Activation::Identity };
                    branch.push(unit(names, [width, filters], kernel, stride, activation)?);
                    width = filters;
                }
                let names = ["downsample.0", "downsample.1"].map(name);
                let shortcut = (input != width)
                    .then(|| unit(names, [input, width], 1, stride, Activation::Identity));
                layers.extend(shortcut.is_some().then_some(input));
                blocks.push(Block { branch, shortcut: shortcut.transpose()? });
            }
        }
        layers.push(width);
        Ok(Self { layout: builder.layout.clone(), stem, blocks, layers })
    }

    /// Where each parameter and running statistic lies.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The channels of each layer that a pass marks. The last are the features.
    pub fn layers(&self) -> &[usize] {
        &self.layers
    }

    /// The mean of the last block's output over each image.
    pub fn features<'a>(&'a self, tape: &mut Tape<'a>, images: &Tensor) -> Result<Tensor> {
        let maps = self.forward(tape, images.clone())?;
        tape.average_pool(&maps)
    }
}

impl Module for Resnet {
    fn width(&self) -> usize {
        self.layers[self.layers.len() - 1]
    }

    fn forward<'a>(&'a self, tape: &mut Tape<'a>, images: Tensor) -> Result<Tensor> {
        let mut x = self.stem.forward(tape, &images)?;
        x = tape.max_pool(&x, STEM_POOL)?;
        for Block { branch, shortcut } in &self.blocks {
            let y = branch.iter().try_fold(x.clone(), |y, unit| unit.forward(tape, &y))?;
            if let Some(shortcut) = shortcut {
                tape.mark(&x)?;
                x = shortcut.forward(tape, &x)?;
            }
            x = tape.add(&x, &y)?;
            x = tape.relu(&x)?;
        }
        tape.mark(&x)?;
        Ok(x)
    }
}

impl Unit {
    fn forward<'a>(&'a self, tape: &mut Tape<'a>, x: &Tensor) -> Result<Tensor> {
        let y = tape.conv(x, self.0)?;
        tape.batch_norm(&y, &self.1)
    }
}
