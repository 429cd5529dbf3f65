//! A pretrained ResNet on a device, which turns pixels into features.

mod import;
mod pretrained;

use std::mem::replace;

use gsmax_analysis::FirstLayer;
use gsmax_autograd::{Parameters, Region, Tape, Tensor};
use gsmax_core::{DType, Device, Location};
use gsmax_nn::{Module, Resnet, Tensors, Weights};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use self::pretrained::PretrainedResnet;
use crate::colours::Colours;
use crate::request::Request;
use crate::{Batch, Encoder, Error, Export, Input, Result, Signature, StoredEncoder, input_layer};

pub(crate) const FAMILY: &str = "resnet";

const USUAL_PIXELS: usize = 160;
/// The pixels in a batch. A pass that keeps its activations for the gradients takes fewer.
const BATCH: usize = 32 * 160 * 160;
const GRADIENT_BATCH: usize = BATCH / 8;

#[derive(Serialize, Deserialize)]
struct Settings {
    name: String,
    pixels: usize,
    depths: [usize; 4],
    has_bottlenecks: bool,
    colours: Colours,
}

struct Backbone {
    settings: Settings,
    network: Resnet,
    weights: Weights,
    device: Device,
    parameters: Parameters,
    /// The bytes of the pictures that it took last.
    last_pass: usize,
}

pub(crate) fn import(request: &Request) -> Result<Box<dyn Encoder>> {
    let Request { device, source, config, pixels, .. } = request;
    import::check(config)?;
    let colours = Colours::IMAGENET.overruled(&config.part("pretrained_cfg"), ["mean", "std"])?;
    let import::Imported { depths, has_bottlenecks, network, weights } =
        import::read(&source.weights("")?)?;
    let (name, pixels) = (source.name.into(), pixels.unwrap_or(USUAL_PIXELS));
    request.warn_below(pixels, USUAL_PIXELS / 2, USUAL_PIXELS);
    Backbone::boxed(
        device,
        Settings { name, pixels, depths, has_bottlenecks, colours },
        network,
        weights,
    )
}

pub(crate) fn restore(
    device: &Device,
    settings: &Value,
    tensors: &Tensors,
) -> Result<Box<dyn Encoder>> {
    let settings = Settings::deserialize(settings).map_err(Error::unfit)?;
    let network = Resnet::new(settings.depths, settings.has_bottlenecks)?;
    let weights = Weights::read(tensors, network.layout()).map_err(Error::unfit)?;
    Backbone::boxed(device, settings, network, weights)
}

impl Encoder for Backbone {
    fn input(&self) -> Input {
        Input::Pictures(self.image())
    }

    fn width(&self) -> usize {
        self.network.width()
    }

    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
        Ok(self.layers(batch)?.pop().unwrap_or_default())
    }

    fn layers(&mut self, batch: Batch) -> Result<Vec<Vec<f32>>> {
        let (images, mut layers) =
            (batch.pictures()?, vec![Vec::new(); self.network.layers().len()]);
        let (size, rows) = (self.image().iter().product::<usize>(), self.rows(BATCH));
        for pixels in images.pixels().chunks(rows * size) {
            // The pool keeps buffers for each size of pass, and a cache leaves passes of every size.
            if self.device.location() == Location::Host
                && replace(&mut self.last_pass, pixels.len()) != pixels.len()
            {
                self.device.trim();
            }
            let x = self.upload(pixels, rows)?;
            let mut tape = Tape::evaluation(&self.device, &mut self.parameters).watching();
            self.network.features(&mut tape, &x)?;
            for (layer, (values, width)) in layers.iter_mut().zip(tape.into_layers()?) {
                layer.extend(&values[..pixels.len() / size * width]);
            }
        }
        layers.insert(0, input_layer::of(images));
        Ok(layers)
    }

    fn signature(&self) -> Option<Signature> {
        let hash = Sha256::new()
            .chain_update(bytemuck::cast_slice(&self.weights.values))
            .chain_update(bytemuck::cast_slice(&self.weights.statistics))
            .chain_update(format!(
                "{:?}",
                (
                    self.settings.pixels,
                    self.settings.colours,
                    crate::cache::arithmetic(&self.device)
                )
            ));
        let widths = [&[input_layer::width(3)], self.network.layers()].concat();
        Some(Signature { fingerprint: format!("{:.32x}", hash.finalize()), widths })
    }

    fn input_gradients(&mut self, batch: Batch, seeds: &[f32]) -> Result<Option<Vec<f32>>> {
        let (size, width, mut all) =
            (self.image().iter().product::<usize>(), self.width(), Vec::new());
        let (pixels, rows) = (batch.pictures()?.pixels(), self.rows(GRADIENT_BATCH));
        self.device.trim();
        for (pixels, seeds) in pixels.chunks(rows * size).zip(seeds.chunks(rows * width)) {
            let (images, mut seeds) = (self.upload(pixels, rows)?.tracked(), seeds.to_vec());
            seeds.resize(images.shape()[0] * width, 0.0);
            let mut tape = Tape::frozen(&self.device, &mut self.parameters);
            let features = self.network.features(&mut tape, &images)?;
            tape.backward(features, self.device.upload(&seeds)?)?;
            let gradient = images.take_gradient().expect("the features depend on the images");
            all.extend(self.device.download::<f32>(gradient.view().slice(0..pixels.len()))?);
        }
        Ok(Some(all))
    }

    fn first_layer(&self) -> Result<Option<FirstLayer>> {
        let Region { shape, range, .. } = &self.network.layout().parameters()[0];
        let (weights, shape) =
            (self.weights.values[range.clone()].to_vec(), [shape[1], shape[2], shape[3]]);
        Ok(Some(FirstLayer { weights, shape, group: 2, activation: "ReLU" }))
    }

    fn export(&mut self) -> Result<Option<Export>> {
        let image = self.upload(&vec![0; self.image().iter().product()], 1)?;
        let tape = Tape::evaluation(&self.device, &mut self.parameters);
        let trace = tape.trace(image, |tape, image| self.network.features(tape, &image))?;
        Ok(Some(Export {
            traces: vec![trace],
            tensors: self.weights.tensors(self.network.layout()),
        }))
    }

    fn store(&self) -> Result<Option<(StoredEncoder, Tensors)>> {
        let tensors = self.weights.tensors(self.network.layout());
        Ok(Some((StoredEncoder::new(FAMILY, &self.settings), tensors)))
    }
}

impl Backbone {
    fn boxed(
        device: &Device,
        settings: Settings,
        network: Resnet,
        weights: Weights,
    ) -> Result<Box<dyn Encoder>> {
        let parameters = weights.to_parameters(device, network.layout(), DType::F32)?;
        Ok(Box::new(Self {
            settings,
            network,
            weights,
            device: device.clone(),
            parameters,
            last_pass: 0,
        }))
    }

    fn image(&self) -> [usize; 3] {
        [self.settings.pixels, self.settings.pixels, 3]
    }

    fn rows(&self, pixels: usize) -> usize {
        (pixels / self.settings.pixels.pow(2)).clamp(1, 256)
    }

    fn upload(&self, pixels: &[u8], rows: usize) -> Result<Tensor> {
        let [height, width, channels] = self.image();
        let standardise = |pixel: &[u8]| {
            [0, 1, 2].map(|at| self.settings.colours.standardise(at, pixel[at].into()))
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
