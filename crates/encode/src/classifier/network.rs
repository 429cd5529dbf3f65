//! A network with its head and its values on a device.

use gsmax_analysis::{Logits, Rows};
use gsmax_autograd::{Parameters, Tape, Tensor};
use gsmax_core::ops::crop_flip::Draw;
use gsmax_core::{DType, Device, Groups, Result};
use gsmax_data::Images;
use gsmax_nn::{Design, Head, Network, Output, Tensors, Weights};

use super::feed::Feed;
use super::preprocessing::Preprocessing;
use super::settings::ClassifierSettings;
use crate::Error;

/// A network that gsmax trains, with its head and its values on a device. The trainer works on its
/// parts, so they are public; they must agree with the settings.
pub struct Classifier {
    /// What a model file says about it.
    pub settings: ClassifierSettings,
    /// Where it runs.
    pub device: Device,
    /// From pixels to the network's input.
    pub preprocessing: Preprocessing,
    /// From that to the logits.
    pub network: Network,
    /// From those to a loss or a class.
    pub head: Head,
    /// The network's values.
    pub parameters: Parameters,
}

/// What a classifier makes of some items, a row for each.
#[derive(Debug, Clone, Default)]
pub struct Evaluation {
    /// The input of the last layer.
    pub features: Vec<f32>,
    logits: Vec<f32>,
    /// The coarse class with the highest score.
    pub predicted: Vec<u32>,
}

impl Classifier {
    /// The reverse of [`tensors`](Self::tensors).
    pub fn restore(
        device: &Device,
        settings: ClassifierSettings,
        tensors: &Tensors,
    ) -> crate::Result<Self> {
        Self::restore_design(None, device, settings, tensors)
    }

    /// As [`restore`](Self::restore), with a `design` in place of the settings' own network.
    pub fn restore_design(
        design: Option<Design>,
        device: &Device,
        settings: ClassifierSettings,
        tensors: &Tensors,
    ) -> crate::Result<Self> {
        let ClassifierSettings { image, ref groups, whitening, precision, head, .. } = settings;
        let groups = Groups::ragged(groups.iter().sum(), groups)?;
        let (outputs, normalises) = (groups.width(), head.normalises_logits());
        let network = match design {
            Some(design) => Network::designed(design, image, outputs, normalises),
            None => settings.network.network(image, outputs, normalises),
        }?;
        let weights = Weights::read(tensors, network.layout()).map_err(Error::unfit)?;
        let preprocessing =
            Preprocessing::read(tensors, whitening, settings.standardisation.clone());
        Ok(Self {
            device: device.clone(),
            preprocessing: preprocessing.map_err(Error::unfit)?,
            head: Head::new(&head, groups)?,
            parameters: weights.to_parameters(device, network.layout(), precision.dtype(device))?,
            network,
            settings,
        })
    }

    /// Its weights and its whitening, by name.
    pub fn tensors(&self) -> Result<Tensors> {
        let weights = Weights::download(&self.device, &self.parameters)?;
        let mut tensors = weights.tensors(self.network.layout());
        self.preprocessing.add_to(&mut tensors);
        Ok(tensors)
    }

    /// The type of the body's activations.
    pub fn dtype(&self) -> DType {
        self.settings.precision.dtype(&self.device)
    }

    /// What the network makes of one image or more, of its own shape.
    pub fn evaluate(&mut self, images: &Images) -> Result<Evaluation> {
        let feed = Feed::unlabelled(&self.device, images, &self.preprocessing)?;
        self.evaluate_feed(&feed, feed.len(), self.settings.flip_scored)
    }

    /// As [`evaluate`](Self::evaluate), but never with the mirror images.
    pub fn evaluate_unflipped(&mut self, images: &Images) -> Result<Evaluation> {
        let feed = Feed::unlabelled(&self.device, images, &self.preprocessing)?;
        self.evaluate_feed(&feed, feed.len(), false)
    }

    /// Runs the first `items` of `feed` through the network, as they are and, with `flip`, mirrored
    /// too. The two views' features and logits are averaged.
    pub fn evaluate_feed(&mut self, feed: &Feed, items: usize, flip: bool) -> Result<Evaluation> {
        let (batch, mut all) = (self.settings.batch, Evaluation::default());
        for first in (0..items).step_by(batch) {
            let rows = (items - first).min(batch);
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
        let images = feed.draw(&self.device, draw, self.settings.batch, self.dtype())?.images;
        let Self { device, network, parameters, .. } = self;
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
        head.predict(&mut Tape::evaluation(device, parameters), &logits)
    }
}

impl Evaluation {
    /// Adds the rows of `other`.
    pub fn append(&mut self, other: Self) {
        self.features.extend(other.features);
        self.logits.extend(other.logits);
        self.predicted.extend(other.predicted);
    }

    /// Whether no feature or logit is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.features.iter().chain(&self.logits).all(|value| value.is_finite())
    }

    /// The features as a table.
    pub fn features(&self) -> Result<Rows<'_>> {
        Rows::new(&self.features, self.features.len() / self.predicted.len())
    }

    /// The logits, with the groups of the classifier's `head`.
    pub fn logits<'a>(&'a self, head: &'a Head) -> Result<Logits<'a>> {
        Logits::new(&self.logits, &head.groups, head.temperature)
    }
}
