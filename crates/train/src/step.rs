//! One training step. All that changes from step to step lives on the device, so every step is
//! the same sequence of ops on the same buffers, and a GPU can replay it as a graph.

use gsmax_autograd::{Sgd, Tape, Tensor};
use gsmax_core::ops::end_step;
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, Device, Result};
use gsmax_encode::{Classifier, Drawn};
use gsmax_nn::{Loss, Output};

use crate::batches::Batches;
use crate::finer::FinerHeads;
use crate::neighbours::Neighbours;
use crate::team::{Share, Team};

/// The uses of randomness, each with its own branch of the seed.
pub(crate) enum Stream {
    Weights,
    Batches,
    Dropout,
    Neighbours,
    FinerHeads,
}

impl Stream {
    pub(crate) fn of(self, seed: u64) -> Rng {
        Rng::new(seed).fork(self as u64)
    }
}

pub(crate) struct Step<'a> {
    pub(crate) classifier: Classifier,
    pub(crate) batches: Batches,
    pub(crate) neighbours: Option<Neighbours>,
    pub(crate) finer: FinerHeads,
    pub(crate) team: &'a dyn Team,
    pub(crate) dropout: Rng,
    pub(crate) sgd: Sgd,
    /// The learning rate of every step.
    pub(crate) rates: Buffer,
    /// The mean loss of every step so far.
    pub(crate) history: Buffer,
    /// The number of steps so far.
    pub(crate) counter: Buffer,
}

impl Step<'_> {
    pub(crate) fn run(&mut self, device: &Device) -> Result<()> {
        let losses = self.gradients(device)?;
        let parameters = &mut self.classifier.parameters;
        if self.team.size() > 1 {
            device.synchronize()?;
            self.team.sum(parameters.gradients_mut())?;
        }
        parameters.update(device, self.sgd, self.rates.view(), self.counter.view())?;
        self.finer.update(device, self.sgd, self.rates.view(), self.counter.view())?;
        device.run(end_step::Update {
            losses: losses.view(),
            history: self.history.view_mut(),
            step: self.counter.view_mut(),
        })
    }

    /// Leaves the next batch's gradients in the classifier, and returns its losses.
    ///
    /// In a team, each process takes the loss of the whole batch. So the terms that look across
    /// items come out as in one process, and their state stays the same in all.
    fn gradients(&mut self, device: &Device) -> Result<Buffer> {
        let step = self.counter.view();
        let Drawn { images, labels, items } = self.batches.draw(device, &self.classifier, step)?;
        let Classifier { network, head, parameters, settings, .. } = &mut self.classifier;
        let share = Share { team: self.team, own: &self.batches.own, batch: settings.batch };

        let mut tape = Tape::training(device, parameters, self.dropout, step);
        let Output { features, logits } = network.forward(&mut tape, images)?;
        if !self.finer.is_empty() {
            let all = share.gathered(device, &features)?;
            let gradient = self.finer.backward(device, all, labels.view(), step)?;
            tape.add_gradient(&features, share.own_rows(device, gradient)?)?;
        }
        let all = share.gathered(device, &logits)?;
        let neighbours =
            self.neighbours.as_mut().map(|state| state.term(step, self.batches.items(&items)));
        let Loss { losses, dlogits } = head.loss(device, all.view(), labels.view(), neighbours)?;
        let dlogits = share.own_rows(device, Tensor::new(dlogits, all.shape())?)?;
        drop((all, features));
        tape.backward(logits, dlogits)?;
        Ok(losses)
    }
}
