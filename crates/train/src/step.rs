//! One training step. All that changes from step to step lives on the device, so every step is
//! the same sequence of ops on the same buffers, and a GPU can replay it as a graph.

use std::ops::Range;

use gsmax_autograd::{Sgd, Tape};
use gsmax_core::ops::{copy, end_step};
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Device, Result, View};
use gsmax_encode::{Classifier, Drawn};
use gsmax_nn::Loss;

use crate::Team;
use crate::batches::Batches;
use crate::neighbours::Neighbours;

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

pub(crate) struct Step<'a> {
    pub(crate) classifier: Classifier,
    pub(crate) batches: Batches,
    pub(crate) neighbours: Option<Neighbours>,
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
        let (width, own) = (head.groups.width(), &self.batches.own);
        let own = own.start * width..own.end * width;

        let mut tape = Tape::training(device, parameters, self.dropout, step);
        let logits = network.forward(&mut tape, images)?.logits;
        let gather =
            || gathered(device, self.team, logits.view(), own.clone(), settings.batch * width);
        let all = (self.team.size() > 1).then(gather).transpose()?;
        let neighbours =
            self.neighbours.as_mut().map(|state| state.term(step, self.batches.items(&items)));
        let Loss { losses, mut dlogits } = head.loss(
            device,
            all.as_ref().map_or(logits.view(), Buffer::view),
            labels.view(),
            neighbours,
        )?;
        if all.is_some() {
            let mut part = device.allocate(DType::F32, own.len())?;
            device.run(copy::Forward { x: dlogits.view().slice(own), y: part.view_mut() })?;
            dlogits = part;
        }
        tape.backward(logits, dlogits)?;
        Ok(losses)
    }
}

/// The `len` values of which each process has a `part`.
fn gathered(
    device: &Device,
    team: &dyn Team,
    part: View,
    place: Range<usize>,
    len: usize,
) -> Result<Buffer> {
    let mut all = device.upload(&vec![0f32; len])?;
    device.run(copy::Forward { x: part, y: all.view_mut().slice(place) })?;
    device.synchronize()?;
    team.sum(all.view_mut())?;
    Ok(all)
}
