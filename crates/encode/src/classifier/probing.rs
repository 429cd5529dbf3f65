//! Looks inside a trained network: its layers, and its gradients at the input.

use gsmax_autograd::{Tape, Tensor};
use gsmax_core::ops::cast;
use gsmax_core::ops::crop_flip::Draw;
use gsmax_core::{Buffer, DType, Device, Result, View};
use gsmax_data::Images;

use super::{Classifier, Feed};
use crate::input_layer;

impl Classifier {
    /// The shrunk input, and then each layer's mean over the image.
    pub(super) fn layer_means(&mut self, images: &Images) -> Result<Vec<Vec<f32>>> {
        let (count, batch) = (images.len(), self.settings.batch);
        let mut layers = vec![input_layer::of(images)];
        let feed = Feed::unlabelled(&self.device, images, &self.preprocessing)?;
        for first in (0..count).step_by(batch) {
            let draw = Draw::InOrder { first, mirrored: false };
            let images = feed.draw(&self.device, draw, batch, self.dtype())?.images;
            let mut tape = Tape::evaluation(&self.device, &mut self.parameters).watching();
            self.network.forward(&mut tape, images)?;
            let marked = tape.into_layers()?;
            layers.resize(1 + marked.len(), Vec::new());
            for (layer, (values, width)) in layers[1..].iter_mut().zip(marked) {
                layer.extend(&values[..width * batch.min(count - first)]);
            }
        }
        Ok(layers)
    }

    /// What the network is given for these images.
    pub(super) fn inputs(&self, images: &Images) -> Result<Vec<f32>> {
        let feed = Feed::unlabelled(&self.device, images, &self.preprocessing)?;
        let batch = feed.draw(
            &self.device,
            Draw::InOrder { first: 0, mirrored: false },
            feed.len(),
            DType::F32,
        )?;
        self.device.download(batch.images.view())
    }

    /// For each of the [`inputs`](Self::inputs), the gradient of its row of `seeds` times its features.
    pub(super) fn gradients(&mut self, inputs: &[f32], seeds: &[f32]) -> Result<Vec<f32>> {
        let (image, batch, dtype) = (self.settings.image, self.settings.batch, self.dtype());
        let Self { device, network, parameters, .. } = self;
        let ([height, width, channels], size) = (image, image.iter().product::<usize>());
        let (outputs, mut all) = (seeds.len() / (inputs.len() / size), Vec::new());
        // Whole batches reuse training's memory and tuning.
        let padded = |rows: &[f32], width| {
            device.upload(&[rows, &vec![0.0; batch * width - rows.len()]].concat())
        };
        for (inputs, seeds) in inputs.chunks(batch * size).zip(seeds.chunks(batch * outputs)) {
            let values = converted(device, padded(inputs, size)?.view(), dtype)?;
            let images = Tensor::new(values, &[batch, height, width, channels])?.tracked();
            let mut tape = Tape::frozen(device, parameters);
            let features = network.features(&mut tape, images.clone())?;
            tape.backward(features, padded(seeds, outputs)?)?;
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
