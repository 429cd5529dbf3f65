//! Extra heads with more neurons in each class, which only training has.
//!
//! A head on its own draws the features toward its first guess at the sub-classes, and they lose what
//! a better guess would need. Finer heads on the same features, with the same coarse labels, keep that.

use gsmax_autograd::{BatchNorm, Linear, Parameters, Sgd, Tape, Tensor};
use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device, Groups, Result, View};
use gsmax_encode::Classifier;
use gsmax_nn::{Builder, Head, HeadSettings, Hidden, Scheme};

use crate::recipe::MAX_NEURONS;

/// The values and the velocity of each head.
pub(crate) type FinerState = Vec<[Vec<f32>; 2]>;

pub(crate) struct FinerHeads(Vec<Finer>);

struct Finer {
    linear: Linear,
    norm: BatchNorm,
    head: Head,
    parameters: Parameters,
}

impl FinerHeads {
    /// As many as the classifier's settings ask for, which may be none.
    pub(crate) fn new(classifier: &Classifier, rng: Rng) -> Result<Self> {
        let Some(settings) = classifier.settings.head.finer else { return Ok(Self(Vec::new())) };
        let most = MAX_NEURONS / classifier.head.groups.width();
        let head = |at: usize| {
            let times = settings.factor.saturating_pow(at as u32 + 1).min(most);
            Finer::new(classifier, times, rng.fork(at as u64))
        };
        (0..settings.heads).map(head).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The gradient of all their losses at `features`. It also leaves their own gradients.
    pub(crate) fn backward(
        &mut self,
        device: &Device,
        features: Tensor,
        labels: View,
        step: View,
    ) -> Result<Tensor> {
        let features = features.tracked();
        for Finer { linear, norm, head, parameters } in &mut self.0 {
            // There is no dropout to draw.
            let mut tape = Tape::training(device, parameters, Rng::new(0), step);
            let logits = tape.linear(&features, *linear)?;
            let logits = tape.batch_norm(&logits, norm)?;
            let loss = head.loss(device, logits.view(), labels, None)?;
            tape.backward(logits, loss.dlogits)?;
        }
        Ok(features.take_gradient().expect("there is a head"))
    }

    pub(crate) fn update(
        &mut self,
        device: &Device,
        sgd: Sgd,
        rates: View,
        step: View,
    ) -> Result<()> {
        self.0.iter_mut().try_for_each(|it| it.parameters.update(device, sgd, rates, step))
    }

    /// Their running statistics are never read, and so are no part of it.
    pub(crate) fn download(&self, device: &Device) -> Result<FinerState> {
        let download = |Finer { parameters, .. }: &Finer| {
            Ok([device.download(parameters.values())?, device.download(parameters.velocity())?])
        };
        self.0.iter().map(download).collect()
    }

    pub(crate) fn restore(&mut self, device: &Device, state: &FinerState) -> Result<()> {
        for (Finer { parameters, .. }, [values, velocity]) in self.0.iter_mut().zip(state) {
            parameters.set_values(device, values)?;
            parameters.set_velocity(device, velocity)?;
        }
        Ok(())
    }
}

impl Finer {
    /// With so many `times` the classifier's neurons in each class.
    fn new(classifier: &Classifier, times: usize, rng: Rng) -> Result<Self> {
        let Classifier { device, network, settings, .. } = classifier;
        let sizes: Vec<_> = settings.groups.iter().map(|size| size * times).collect();
        let groups = Groups::ragged(sizes.iter().sum(), &sizes)?;
        let mut builder = Builder::new(Scheme::Plain, Hidden::Relu);
        let linear = builder.linear("linear", network.width(), groups.width());
        let norm = builder.bare_norm("norm", groups.width());
        let values = builder.initial_values(rng);
        let parameters = Parameters::new(device, builder.layout(), &values, DType::F32)?;
        let head = Head::new(&HeadSettings { balance: 0.0, ..settings.head }, groups)?;
        Ok(Self { linear, norm, head, parameters })
    }
}
