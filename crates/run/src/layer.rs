//! A model's GSMax layer, ready to place items by their features.

use gsmax_analysis::{Calibration, Halves, Logits, Placement, Rows};
use gsmax_autograd::{Parameters, Tape, Tensor};
use gsmax_core::{DType, Device, Error, Groups, Result};
use gsmax_nn::{Builder, Head, HeadSettings, Hidden, LastLayer, Module, Scheme, Weights};

use crate::model::{Model, Neurons};

/// The rows that a linear layer takes at a time.
const ROWS: usize = 4096;

/// Places items in sub-classes, whichever way its model was made.
pub struct GsmaxLayer(Formula);

enum Formula {
    Linear(Box<Linear>),
    Centres(Box<gsmax_search::Layer>),
}

struct Linear {
    device: Device,
    width: usize,
    last: LastLayer,
    parameters: Parameters,
    head: Head,
    calibration: Calibration,
    halves: Halves,
}

impl From<gsmax_search::Layer> for GsmaxLayer {
    fn from(layer: gsmax_search::Layer) -> Self {
        Self(Formula::Centres(layer.into()))
    }
}

impl GsmaxLayer {
    /// That of a `model` that has its calibration.
    pub fn new(model: &Model, device: &Device) -> Result<Self> {
        match (model.searched_layer()?, &model.layer, model.calibration) {
            (Some(layer), ..) => Ok(layer.into()),
            (_, Neurons::Linear { head }, Some(calibration)) => {
                Ok(Self(Formula::Linear(Linear::new(model, device, head, calibration)?.into())))
            }
            _ => Err(Error::Invalid("it has no calibration".into())),
        }
    }

    /// The number of features that it takes.
    pub fn width(&self) -> usize {
        match &self.0 {
            Formula::Linear(layer) => layer.width,
            Formula::Centres(layer) => layer.width(),
        }
    }

    pub(crate) fn is_linear(&self) -> bool {
        matches!(self.0, Formula::Linear(_))
    }

    /// For each row of `features`, the gradient of the logit of one of the `neurons`.
    pub(crate) fn slopes(&mut self, features: &[f32], neurons: &[u32]) -> Result<Vec<f32>> {
        match &mut self.0 {
            Formula::Linear(layer) => layer.slopes(features, neurons),
            Formula::Centres(layer) => {
                let rows = features.chunks(layer.width()).zip(neurons);
                let slopes = rows.map(|(row, &neuron)| layer.saliency(row, neuron));
                Ok(slopes.collect::<Result<Vec<_>>>()?.concat())
            }
        }
    }

    /// Places each row of `features`. `labels` has its class, if that is known.
    pub fn place(&mut self, features: &[f32], labels: &[Option<u32>]) -> Result<Vec<Placement>> {
        let width = self.width();
        match &mut self.0 {
            Formula::Centres(layer) => layer.place(Rows::new(features, width)?, labels),
            Formula::Linear(layer) => {
                let parts = features.chunks(ROWS * width).zip(labels.chunks(ROWS));
                let placed = parts.map(|(features, labels)| layer.place(features, labels));
                Ok(placed.collect::<Result<Vec<_>>>()?.concat())
            }
        }
    }
}

impl Linear {
    fn new(
        model: &Model,
        device: &Device,
        head: &HeadSettings,
        calibration: Calibration,
    ) -> Result<Self> {
        let groups = Groups::ragged(model.groups().iter().sum(), model.groups())?;
        let Some(&[_, width @ 1..=usize::MAX]) = model.tensors.shape("linear.weight") else {
            return Err(Error::Invalid("it has no last layer".into()));
        };
        let mut builder = Builder::new(Scheme::Plain, Hidden::Relu);
        let last = LastLayer::new(&mut builder, width, groups.width(), head.normalises_logits());
        let weights = Weights::read(&model.tensors, builder.layout())?;
        Ok(Self {
            device: device.clone(),
            width,
            last,
            parameters: weights.to_parameters(device, builder.layout(), DType::F32)?,
            head: Head::new(head, groups)?,
            calibration,
            halves: model.halves(width)?,
        })
    }

    fn slopes(&mut self, features: &[f32], neurons: &[u32]) -> Result<Vec<f32>> {
        let mut tape = Tape::frozen(&self.device, &mut self.parameters);
        let rows =
            Tensor::new(self.device.upload(features)?, &[neurons.len(), self.width])?.tracked();
        let logits = self.last.forward(&mut tape, rows.clone())?;
        let one_hot =
            |&neuron: &u32| (0..self.last.width() as u32).map(move |it| f32::from(it == neuron));
        tape.backward(
            logits,
            self.device.upload(&Vec::from_iter(neurons.iter().flat_map(one_hot)))?,
        )?;
        self.device.download(rows.take_gradient().expect("the logits depend on the rows").view())
    }

    fn place(&mut self, features: &[f32], labels: &[Option<u32>]) -> Result<Vec<Placement>> {
        let mut tape = Tape::evaluation(&self.device, &mut self.parameters);
        let rows = Tensor::new(self.device.upload(features)?, &[labels.len(), self.width])?;
        let logits = self.last.forward(&mut tape, rows)?;
        let predicted = self.head.predict(&mut tape, &logits)?;
        let logits = self.device.download(logits.view())?;
        let logits = Logits::new(&logits, &self.head.groups, self.head.temperature)?;
        let mut placements = logits.place(labels.iter().copied(), &predicted, self.calibration)?;
        self.halves.divide(Rows::new(features, self.width)?, &mut placements);
        Ok(placements)
    }
}
