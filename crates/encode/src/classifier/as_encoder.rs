//! A trained network as an encoder, whose features are the input of its last layer.

use gsmax_analysis::{FirstLayer, most_exciting_inputs};
use gsmax_autograd::{Tape, Tensor};
use gsmax_core::Device;
use gsmax_nn::Tensors;
use serde::Deserialize;
use serde_json::Value;

use super::{Classifier, ClassifierSettings};
use crate::{Batch, Encoder, Error, Export, Input, Result, StoredEncoder};

pub(crate) const FAMILY: &str = "classifier";

/// To make larger pictures would take about as long as training on them.
const MAX_EXCITED_SIDE: usize = 96;

pub(crate) fn restore(
    device: &Device,
    settings: &Value,
    tensors: &Tensors,
) -> Result<Box<dyn Encoder>> {
    let settings = ClassifierSettings::deserialize(settings).map_err(Error::unfit)?;
    Ok(Box::new(Classifier::restore(device, settings, tensors)?))
}

impl ClassifierSettings {
    /// What a model file says about such a network.
    pub fn stored(&self) -> StoredEncoder {
        StoredEncoder::new(FAMILY, self)
    }

    /// The reverse, if the encoder is such a network.
    pub fn of(stored: &StoredEncoder) -> Option<Self> {
        Self::deserialize(&stored.settings).ok().filter(|_| stored.family == FAMILY)
    }
}

impl Encoder for Classifier {
    fn input(&self) -> Input {
        Input::Pictures(self.settings.image)
    }

    fn width(&self) -> usize {
        self.network.width()
    }

    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
        Ok(self.evaluate(batch.pictures()?)?.features)
    }

    fn layers(&mut self, batch: Batch) -> Result<Vec<Vec<f32>>> {
        Ok(self.layer_means(batch.pictures()?)?)
    }

    fn input_gradients(&mut self, batch: Batch, seeds: &[f32]) -> Result<Option<Vec<f32>>> {
        let inputs = self.inputs(batch.pictures()?)?;
        Ok(Some(self.gradients(&inputs, seeds)?))
    }

    fn exciting_inputs(&mut self, directions: &[f32], seed: u64) -> Result<Option<Vec<f32>>> {
        let (image, count) = (self.settings.image, directions.len() / self.width());
        if image[0] > MAX_EXCITED_SIDE {
            return Ok(None);
        }
        let gradients = |inputs: &_| self.gradients(inputs, directions);
        Ok(Some(most_exciting_inputs(image, count, seed, gradients)?))
    }

    fn first_layer(&self) -> Result<Option<FirstLayer>> {
        Ok(self.settings.first_layer(&self.tensors()?)?)
    }

    fn export(&mut self) -> Result<Option<Export>> {
        let shape = [&[1], &self.settings.image[..]].concat();
        let image = Tensor::new(self.device.upload(&vec![0f32; shape.iter().product()])?, &shape)?;
        let tape = Tape::evaluation(&self.device, &mut self.parameters);
        let trace = tape.trace(image, |tape, image| self.network.features(tape, image))?;
        Ok(Some(Export { traces: vec![trace], tensors: self.tensors()? }))
    }

    fn store(&self) -> Result<Option<(StoredEncoder, Tensors)>> {
        Ok(Some((self.settings.stored(), self.tensors()?)))
    }
}
