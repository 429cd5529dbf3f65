//! The losses and the times of a run so far.

use serde::{Deserialize, Serialize};

use crate::tensor_file::Versioned;

/// The version of each line of `log.jsonl`.
const VERSION: u32 = 1;

/// One line of `log.jsonl`.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Epoch {
    /// Its number, from 1.
    pub epoch: usize,
    /// The mean loss of its steps.
    pub loss: f64,
    /// The learning rate of its last step.
    pub rate: f32,
    /// The images that it trained on.
    pub images: u64,
    /// How long it took, with any search for neighbours.
    pub seconds: f64,
    /// `images` over `seconds`.
    pub images_per_second: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Journal {
    epochs: Vec<Epoch>,
    /// The sum of the losses in the epoch under way, and the time that it has taken.
    losses: f64,
    seconds: f64,
}

impl Journal {
    pub(crate) fn add_steps(&mut self, losses: &[f32], seconds: f64) {
        // One at a time, so that the sum does not depend on how the steps were grouped.
        self.losses = losses.iter().fold(self.losses, |sum, &loss| sum + f64::from(loss));
        self.seconds += seconds;
    }

    pub(crate) fn end_epoch(&mut self, steps: usize, batch: usize, rate: f32) -> Epoch {
        let (images, seconds) = ((steps * batch) as u64, std::mem::take(&mut self.seconds));
        let record = Epoch {
            epoch: self.epochs.len() + 1,
            loss: std::mem::take(&mut self.losses) / steps as f64,
            rate,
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

    /// The text of `log.jsonl`.
    pub(crate) fn log(&self) -> String {
        let line = |contents| serde_json::to_string(&Versioned { version: VERSION, contents });
        self.epochs.iter().map(|epoch| line(epoch).expect("it is plain data") + "\n").collect()
    }

    /// Each epoch's loss and learning rate.
    pub fn curves(&self) -> Vec<[f64; 2]> {
        self.epochs.iter().map(|epoch| [epoch.loss, epoch.rate.into()]).collect()
    }

    pub fn from_log(log: &[u8]) -> serde_json::Result<Self> {
        let epochs = serde_json::Deserializer::from_slice(log).into_iter();
        Ok(Self { epochs: epochs.collect::<Result<_, _>>()?, ..Self::default() })
    }
}
