//! One training step. All that changes from step to step lives on the device, so every step is
//! the same sequence of ops on the same buffers, and a GPU can replay it as a graph.

use gsmax_autograd::{Sgd, Tape};
use gsmax_core::ops::crop_flip::{Border, Draw};
use gsmax_core::ops::end_step;
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, Device, Result};
use gsmax_encode::{Classifier, Drawn, Feed};
use gsmax_nn::Loss;

use crate::neighbours::Neighbours;
use crate::recipe::{self, Augment};

/// The uses of randomness, each with its own branch of the seed.
pub(crate) enum Stream {
    Weights,
    Batches,
    Dropout,
    Neighbours,
}

impl Stream {
    pub(crate) fn of(self, seed: u64) -> Rng {
        Rng::new(seed).fork(self as u64)
    }
}

pub(crate) struct Step {
    pub(crate) classifier: Classifier,
    pub(crate) feed: Feed,
    pub(crate) neighbours: Option<Neighbours>,
    pub(crate) seed: u64,
    pub(crate) augment: Augment,
    pub(crate) sgd: Sgd,
    /// The learning rate of every step.
    pub(crate) rates: Buffer,
    /// The mean loss of every step so far.
    pub(crate) history: Buffer,
    /// The number of steps so far.
    pub(crate) counter: Buffer,
}

impl Step {
    pub(crate) fn run(&mut self, device: &Device) -> Result<()> {
        let losses = self.gradients(device)?;
        let Classifier { parameters, .. } = &mut self.classifier;
        parameters.update(device, self.sgd, self.rates.view(), self.counter.view())?;
        device.run(end_step::Update {
            losses: losses.view(),
            history: self.history.view_mut(),
            step: self.counter.view_mut(),
        })
    }

    /// Leaves the next batch's gradients in the classifier, and returns its losses.
    fn gradients(&mut self, device: &Device) -> Result<Buffer> {
        let (batch, dtype) = (self.classifier.settings.batch, self.classifier.dtype());
        let Classifier { network, head, parameters, .. } = &mut self.classifier;
        let (step, Augment { shift, border, flip, .. }) = (self.counter.view(), self.augment);
        let border = match border {
            recipe::Border::Black => Border::Black,
            recipe::Border::Reflect => Border::Reflect,
        };
        let draw =
            Draw::Augmented { rng: Stream::Batches.of(self.seed), step, shift, border, flip };
        let Drawn { images, labels, items } = self.feed.draw(device, draw, batch, dtype)?;

        let mut tape = Tape::training(device, parameters, Stream::Dropout.of(self.seed), step);
        let logits = network.forward(&mut tape, images)?.logits;
        let neighbours = self.neighbours.as_mut().map(|state| state.term(step, items.view()));
        let Loss { losses, dlogits } =
            head.loss(device, logits.view(), labels.view(), neighbours)?;
        tape.backward(logits, dlogits)?;
        Ok(losses)
    }
}
