//! A pretrained ResNet on a device, which turns pixels into features.

use gsmax_autograd::{Parameters, Region, Tape, Tensor};
use gsmax_core::{DType, Device, Location};
use gsmax_nn::Resnet;
use gsmax_report::FirstLayer;
use gsmax_train::probing::shrunk;
use gsmax_train::{Result, Weights};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// ImageNet's, on which these networks were trained.
const MEANS: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATIONS: [f32; 3] = [0.229, 0.224, 0.225];
/// The pixels in a batch. A pass that keeps its activations for the gradients takes fewer.
const BATCH: usize = 32 * 160 * 160;
const GRADIENT_BATCH: usize = BATCH / 8;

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

    /// The widths of the parts of a [record](Self::records). The last is the features.
    pub fn layers(&self) -> Vec<usize> {
        [&[shrunk(&[], self.image()).len()], self.network.layers()].concat()
    }

    /// For each image of `pixels`, its shrunk input and then the mean of each layer.
    pub fn records(&mut self, pixels: &[u8]) -> Result<Vec<f32>> {
        let (shape, mut records) = (self.image(), Vec::new());
        let (size, rows) = (shape.iter().product::<usize>(), self.rows(BATCH));
        for batch in pixels.chunks(rows * size) {
            let images = self.upload(batch, rows)?;
            let mut tape = Tape::evaluation(&self.device, &mut self.parameters).watching();
            self.network.features(&mut tape, &images)?;
            let layers = tape.into_layers()?;
            for (at, image) in batch.chunks(size).enumerate() {
                records.extend(shrunk(image, shape));
                records.extend(
                    layers.iter().flat_map(|(values, width)| &values[at * width..][..*width]),
                );
            }
        }
        Ok(records)
    }

    /// For each image of `pixels`, the gradient of its row of `seeds` times its features.
    pub fn input_gradients(&mut self, pixels: &[u8], seeds: &[f32]) -> Result<Vec<f32>> {
        let (size, width, mut all) =
            (self.image().iter().product::<usize>(), self.network.width(), Vec::new());
        let rows = self.rows(GRADIENT_BATCH);
        self.device.backend().trim();
        for (batch, seeds) in pixels.chunks(rows * size).zip(seeds.chunks(rows * width)) {
            let (images, mut seeds) = (self.upload(batch, rows)?.tracked(), seeds.to_vec());
            seeds.resize(images.shape()[0] * width, 0.0);
            let mut tape = Tape::frozen(&self.device, &mut self.parameters);
            let features = self.network.features(&mut tape, &images)?;
            tape.backward(features, self.device.upload(&seeds)?)?;
            let gradient = images.take_gradient().expect("the features depend on the images");
            all.extend(self.device.download::<f32>(gradient.view().slice(0..batch.len()))?);
        }
        Ok(all)
    }

    pub fn first_layer(&self) -> FirstLayer {
        let Region { shape, range, .. } = &self.network.layout().parameters()[0];
        let weights = self.weights.values[range.clone()].to_vec();
        FirstLayer { weights, shape: [shape[1], shape[2], shape[3]], group: 2, activation: "ReLU" }
    }

    fn rows(&self, pixels: usize) -> usize {
        (pixels / self.description.pixels.pow(2)).clamp(1, 256)
    }

    fn upload(&self, pixels: &[u8], rows: usize) -> Result<Tensor> {
        let [height, width, channels] = self.image();
        let standardise = |pixel: &[u8]| {
            [0, 1, 2].map(|at| (f32::from(pixel[at]) / 255.0 - MEANS[at]) / DEVIATIONS[at])
        };
        let mut values: Vec<_> = pixels.chunks_exact(channels).flat_map(standardise).collect();
        // A GPU tunes its convolutions for each size of batch, and a CPU is faster with less to do.
        if self.device.location() != Location::Host {
            values.resize(rows * height * width * channels, 0.0);
        }
        let shape = [values.len() / (height * width * channels), height, width, channels];
        Ok(Tensor::new(self.device.upload(&values)?, &shape)?)
    }
}
