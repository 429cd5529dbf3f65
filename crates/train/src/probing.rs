//! Looks inside a trained network: its layers, and its gradients at the input.

use gsmax_autograd::{Tape, Tensor};
use gsmax_core::ops::cast;
use gsmax_core::ops::crop_flip::Draw;
use gsmax_core::{Buffer, DType, Device, View};
use gsmax_data::Images;
use gsmax_nn::Output;

use crate::Result;
use crate::feed::Feed;
use crate::model::Model;

/// An image counts as a layer of this many pixels each way.
const INPUT_SIDE: usize = 8;

/// Where a gradient starts from.
#[derive(Clone, Copy)]
pub enum Target {
    /// The logits.
    Logits,
    /// The input of the last layer.
    Features,
}

impl Model {
    /// The shrunk input and then each layer, with its name.
    pub fn layers(&mut self, images: Images) -> Result<Vec<(String, Vec<f32>)>> {
        let (count, shape) = (images.len(), images.shape());
        let mut layers =
            vec![(0..count).flat_map(|at| shrunk(images.image(at), shape)).collect::<Vec<_>>()];
        let feed = Feed::unlabelled(&self.device, images, &self.preprocessing)?;
        for first in (0..count).step_by(self.batch) {
            let draw = Draw::InOrder { first, mirrored: false };
            let images = feed.draw(&self.device, draw, self.batch, self.dtype)?.images;
            let mut tape = Tape::evaluation(&self.device, &mut self.parameters).watching();
            self.network.forward(&mut tape, images)?;
            let marked = tape.into_layers()?;
            layers.resize(1 + marked.len(), Vec::new());
            for (layer, (values, width)) in layers[1..].iter_mut().zip(marked) {
                layer.extend(&values[..width * self.batch.min(count - first)]);
            }
        }
        Ok(named(layers))
    }

    /// What the network is given for these images.
    pub fn inputs(&self, images: Images) -> Result<Vec<f32>> {
        let feed = Feed::unlabelled(&self.device, images, &self.preprocessing)?;
        let batch = feed.draw(
            &self.device,
            Draw::InOrder { first: 0, mirrored: false },
            feed.len(),
            DType::F32,
        )?;
        Ok(self.device.download(batch.images.view())?)
    }

    /// For each of the `inputs`, the gradient of its row of `seeds` times the `target`.
    pub fn input_gradients(
        &mut self,
        inputs: &[f32],
        image: [usize; 3],
        target: Target,
        seeds: &[f32],
    ) -> Result<Vec<f32>> {
        let Self { device, network, parameters, dtype, batch, .. } = self;
        let ([height, width, channels], size) = (image, image.iter().product::<usize>());
        let (outputs, mut all) = (seeds.len() / (inputs.len() / size), Vec::new());
        // Whole batches reuse training's memory and tuning.
        let padded = |rows: &[f32], width| {
            device.upload(&[rows, &vec![0.0; *batch * width - rows.len()]].concat())
        };
        for (inputs, seeds) in inputs.chunks(*batch * size).zip(seeds.chunks(*batch * outputs)) {
            let values = converted(device, padded(inputs, size)?.view(), *dtype)?;
            let images = Tensor::new(values, &[*batch, height, width, channels])?.tracked();
            let mut tape = Tape::frozen(device, parameters);
            let Output { features, logits } = network.forward(&mut tape, images.clone())?;
            let output = if let Target::Logits = target { logits } else { features };
            tape.backward(output, padded(seeds, outputs)?)?;
            let gradient = images.take_gradient().expect("every output depends on the images");
            all.extend(device.download::<f32>(
                converted(device, gradient.view().slice(0..inputs.len()), DType::F32)?.view(),
            )?);
        }
        Ok(all)
    }
}

fn converted(device: &Device, x: View, dtype: DType) -> Result<Buffer> {
    let mut y = device.allocate(dtype, x.len())?;
    device.run(cast::Forward { x, y: y.view_mut() })?;
    Ok(y)
}

/// Gives the input and the layers their names.
pub fn named(layers: Vec<Vec<f32>>) -> Vec<(String, Vec<f32>)> {
    let name = |at| if at == 0 { "input".into() } else { format!("layer {at}") };
    layers.into_iter().enumerate().map(|(at, values)| (name(at), values)).collect()
}

/// The sum of each channel in each of 8×8 tiles.
pub fn shrunk(pixels: &[u8], [height, width, channels]: [usize; 3]) -> Vec<f32> {
    let mut sums = vec![0.0; INPUT_SIDE * INPUT_SIDE * channels];
    for (at, pixel) in pixels.chunks(channels).enumerate() {
        let tile = at / width * INPUT_SIDE / height * INPUT_SIDE + at % width * INPUT_SIDE / width;
        sums[tile * channels..]
            .iter_mut()
            .zip(pixel)
            .for_each(|(sum, &value)| *sum += f32::from(value));
    }
    sums
}
