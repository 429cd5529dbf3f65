//! A network with its head and its values on a device.

use gsmax_analysis::{Logits, Rows, first_largest};
use gsmax_autograd::{Parameters, Tape, Tensor};
use gsmax_core::ops::crop_flip::Draw;
use gsmax_core::{DType, Device, Result};
use gsmax_nn::{Network, Output};

use crate::feed::Feed;
use crate::head::Head;
use crate::preprocessing::Preprocessing;

pub struct Model {
    pub(crate) device: Device,
    pub(crate) preprocessing: Preprocessing,
    pub(crate) network: Network,
    pub(crate) head: Head,
    pub(crate) parameters: Parameters,
    /// The type of the body's activations.
    pub(crate) dtype: DType,
    /// Rows in every pass. Evaluation keeps to training's, to reuse its memory and its tuning.
    pub(crate) batch: usize,
}

/// What a model makes of some items, a row for each.
#[derive(Default)]
pub struct Evaluation {
    /// The input of the last layer.
    pub features: Vec<f32>,
    logits: Vec<f32>,
    /// The coarse class with the highest score.
    pub predicted: Vec<u32>,
}

impl Model {
    /// Runs the first `items` of `feed` through the network, as they are and, with `flip`, mirrored
    /// too. The two views' features and logits are averaged.
    pub(crate) fn evaluate(&mut self, feed: &Feed, items: usize, flip: bool) -> Result<Evaluation> {
        let mut all = Evaluation::default();
        for first in (0..items).step_by(self.batch) {
            let rows = (items - first).min(self.batch);
            let mut view = |mirrored| self.forward(feed, Draw::InOrder { first, mirrored }, rows);
            let mut outputs = view(false)?;
            if flip {
                let mirrored = view(true)?.into_iter().flatten();
                outputs.iter_mut().flatten().zip(mirrored).for_each(|(x, y)| *x = x.midpoint(y));
            }
            let [features, logits] = outputs;
            all.append(Evaluation { predicted: self.predict(&logits)?, features, logits });
        }
        Ok(all)
    }

    /// The features and the logits of the first `rows` of a batch.
    fn forward(&mut self, feed: &Feed, draw: Draw, rows: usize) -> Result<[Vec<f32>; 2]> {
        let Self { device, network, parameters, dtype, batch, .. } = self;
        let images = feed.draw(device, draw, *batch, *dtype)?.images;
        let Output { features, logits } =
            network.forward(&mut Tape::evaluation(device, parameters), images)?;
        let download =
            |tensor: Tensor| device.download(tensor.view().slice(0..rows * tensor.channels()));
        Ok([download(features)?, download(logits)?])
    }

    fn predict(&mut self, logits: &[f32]) -> Result<Vec<u32>> {
        let Self { device, head, parameters, .. } = self;
        let width = head.groups.width();
        let logits = Tensor::new(device.upload(logits)?, &[logits.len() / width, width])?;
        let scores = head.scores(&mut Tape::evaluation(device, parameters), &logits)?;
        let rows: Vec<f32> = device.download(scores.view())?;
        Ok(rows.chunks(scores.channels()).map(|row| first_largest(row) as u32).collect())
    }
}

impl Evaluation {
    /// Adds the rows of `other`.
    pub fn append(&mut self, other: Self) {
        self.features.extend(other.features);
        self.logits.extend(other.logits);
        self.predicted.extend(other.predicted);
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.features.iter().chain(&self.logits).all(|value| value.is_finite())
    }

    pub(crate) fn features(&self) -> Result<Rows<'_>> {
        Rows::new(&self.features, self.features.len() / self.predicted.len())
    }

    pub(crate) fn logits<'a>(&'a self, head: &'a Head) -> Result<Logits<'a>> {
        Logits::new(&self.logits, &head.groups, head.temperature)
    }
}
