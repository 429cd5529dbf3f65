//! A pretrained ResNet on a device, which turns pixels into features.

use gsmax_autograd::{Parameters, Tape, Tensor};
use gsmax_core::{DType, Device, Location};
use gsmax_nn::Resnet;
use gsmax_train::{Result, Weights};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// ImageNet's, on which these networks were trained.
const MEANS: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATIONS: [f32; 3] = [0.229, 0.224, 0.225];
const BATCH: usize = 32;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Architecture {
    pub depths: [usize; 4],
    pub has_bottlenecks: bool,
}

/// What a model file says about its backbone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Description {
    pub name: String,
    pub pixels: usize,
    #[serde(flatten)]
    pub architecture: Architecture,
}

pub(crate) struct Backbone {
    pub description: Description,
    pub network: Resnet,
    pub weights: Weights,
    device: Device,
    parameters: Parameters,
}

impl Architecture {
    pub fn network(self) -> Result<Resnet> {
        Ok(Resnet::new(self.depths, self.has_bottlenecks)?)
    }
}

impl Backbone {
    pub fn new(device: &Device, description: Description, weights: Weights) -> Result<Self> {
        let network = description.architecture.network()?;
        let parameters = weights.to_parameters(device, network.layout(), DType::F32)?;
        Ok(Self { description, network, weights, device: device.clone(), parameters })
    }

    pub fn image(&self) -> [usize; 3] {
        [self.description.pixels, self.description.pixels, 3]
    }

    /// Differs between backbones that could give an image different features.
    pub fn fingerprint(&self) -> String {
        let hash = Sha256::new()
            .chain_update(bytemuck::cast_slice(&self.weights.values))
            .chain_update(bytemuck::cast_slice(&self.weights.statistics))
            .chain_update(format!("{} {:?}", self.description.pixels, self.device.location()));
        format!("{:.32x}", hash.finalize())
    }

    /// A row of features for each image of `pixels`.
    pub fn features(&mut self, pixels: &[u8]) -> Result<Vec<f32>> {
        let (size, mut features) = (self.image().iter().product::<usize>(), Vec::new());
        for batch in pixels.chunks(BATCH * size) {
            let images = self.upload(batch)?;
            let mut tape = Tape::evaluation(&self.device, &mut self.parameters);
            let output = self.network.features(&mut tape, &images)?;
            let wanted = output.view().slice(0..batch.len() / size * self.network.width());
            features.extend(self.device.download::<f32>(wanted)?);
        }
        Ok(features)
    }

    fn upload(&self, pixels: &[u8]) -> Result<Tensor> {
        let [height, width, channels] = self.image();
        let standardise = |pixel: &[u8]| {
            [0, 1, 2].map(|at| (f32::from(pixel[at]) / 255.0 - MEANS[at]) / DEVIATIONS[at])
        };
        let mut values: Vec<_> = pixels.chunks_exact(channels).flat_map(standardise).collect();
        // A GPU tunes its convolutions for each size of batch, and a CPU is faster with less to do.
        if self.device.location() != Location::Host {
            values.resize(BATCH * height * width * channels, 0.0);
        }
        let shape = [values.len() / (height * width * channels), height, width, channels];
        Ok(Tensor::new(self.device.upload(&values)?, &shape)?)
    }
}
