//! The losses and the times of a run so far.

use gsmax_run::Epoch;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Journal {
    pub(crate) epochs: Vec<Epoch>,
    /// The sum of the losses in the epoch under way, and the time that it has taken.
    losses: f64,
    seconds: f64,
}

impl Journal {
    pub(crate) fn of(epochs: Vec<Epoch>) -> Self {
        Self { epochs, ..Self::default() }
    }

    pub(crate) fn add_steps(&mut self, losses: &[f32], seconds: f64) {
        // One at a time, so that the sum does not depend on how the steps were grouped.
        self.losses = losses.iter().fold(self.losses, |sum, &loss| sum + f64::from(loss));
        self.seconds += seconds;
    }

    pub(crate) fn end_epoch(
        &mut self,
        steps: usize,
        batch: usize,
        rate: f32,
        accuracy: f64,
    ) -> Epoch {
        let (images, seconds) = ((steps * batch) as u64, std::mem::take(&mut self.seconds));
        let record = Epoch {
            epoch: self.epochs.len() + 1,
            loss: std::mem::take(&mut self.losses) / steps as f64,
            rate,
            accuracy: Some(accuracy),
            images,
            seconds,
            images_per_second: images as f64 / seconds,
        };
        self.epochs.push(record);
        record
    }

    /// Over all the epochs; 0 if there were none.
    pub(crate) fn images_per_second(&self) -> f64 {
        let images: u64 = self.epochs.iter().map(|epoch| epoch.images).sum();
        let seconds: f64 = self.epochs.iter().map(|epoch| epoch.seconds).sum();
        if images > 0 { images as f64 / seconds } else { 0.0 }
    }
}
