//! A network as a list of steps, from which another framework can build it again.

use serde::Serialize;

/// The steps of one pass, in order. Step 0 is the input, and the last is the output.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Trace(pub(crate) Vec<Node>);

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Node {
    #[serde(flatten)]
    pub step: Step,
    /// The earlier steps whose results it takes. `None` stands for a tensor that no step made.
    pub inputs: Vec<Option<usize>>,
}

/// What an op did. Parameters and statistics go by their names in the layout.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(crate) enum Step {
    Input,
    Parameter { name: String },
    Add,
    Multiply,
    Relu,
    Gelu { by_tanh: bool },
    Dropout { rate: f32 },
    Gsmax { sizes: Vec<usize>, temperature: f32 },
    GroupMax { sizes: Vec<usize> },
    Conv { weight: String, bias: Option<String>, stride: usize, padding: usize },
    Linear { weight: String, bias: String },
    BatchNorm { affine: Option<String>, running: String, has_pixels: bool },
    LayerNorm { affine: String, epsilon: f32 },
    MaxPool { window: usize, stride: usize, padding: usize, round_up: bool },
    AveragePool,
    Embedding { words: String, places: String },
    Patches { patch: usize, width: usize, centre: f32, has_class: bool },
    Attention { heads: usize, bias: Option<String> },
    Rotate { heads: usize, angles: String },
    TokenPool { takes_first: bool },
}

impl Step {
    pub fn gsmax(groups: &gsmax_core::Groups, temperature: gsmax_core::Temperature) -> Self {
        Self::Gsmax { sizes: sizes(groups), temperature: temperature.get() }
    }
}

pub(crate) fn sizes(groups: &gsmax_core::Groups) -> Vec<usize> {
    groups.ranges().map(|range| range.len()).collect()
}
