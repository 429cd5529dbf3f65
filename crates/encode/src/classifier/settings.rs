//! What a model file says about a trained network, beside its weights.

use gsmax_analysis::FirstLayer;
use gsmax_core::Result;
use gsmax_nn::{Architecture, HeadSettings, Hidden, Tensors};
use serde::{Deserialize, Serialize};

use super::preprocessing::{Standardisation, WhiteningSettings};
use crate::Precision;

/// The names that the networks give their first weights.
const FIRST_LAYERS: [&str; 4] =
    ["conv1.weight", "layers.0.weight", "stages.0.0.conv.weight", "stem.weight"];

/// All that decides a [`Classifier`](super::Classifier), but for its tensors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClassifierSettings {
    /// The height, width and channels of an image.
    pub image: [usize; 3],
    /// The neurons of each coarse class.
    pub groups: Vec<usize>,
    /// What is done to the pixels as a batch is drawn.
    pub standardisation: Standardisation,
    /// What is done to them before that.
    pub whitening: Option<WhiteningSettings>,
    /// Whether it takes the mean over each image and its mirror image.
    pub flip_scored: bool,
    /// The rows in every pass. Evaluation keeps to training's, to reuse its memory and its tuning.
    pub batch: usize,
    /// The type of the body's activations.
    pub precision: Precision,
    /// The layers.
    pub network: Architecture,
    /// What becomes of the logits.
    pub head: HeadSettings,
}

impl ClassifierSettings {
    /// The first layer among the network's `tensors`, if it has filters of 2×2 or more.
    pub fn first_layer(&self, tensors: &Tensors) -> Result<Option<FirstLayer>> {
        let first = FIRST_LAYERS.into_iter().find_map(|name| Some((name, tensors.shape(name)?)));
        let Some((name, &[_, rows @ (2..), columns, channels])) = first else { return Ok(None) };
        let activation = match self.network.hidden()? {
            Hidden::Relu => "ReLU",
            Hidden::Gsmax { .. } => "GSMax",
            Hidden::Maxout => "Maxout",
        };
        let (weights, group) = (tensors.values(name)?, self.network.first_group());
        Ok(Some(FirstLayer { weights, shape: [rows, columns, channels], group, activation }))
    }
}
