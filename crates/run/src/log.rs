//! `log.jsonl`.

use serde::{Deserialize, Serialize};

use crate::files::LOG;
use crate::{Error, Folder, Result, Versioned};

/// The version of each line.
const VERSION: u32 = 1;

/// One line of `log.jsonl`.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Epoch {
    /// Its number, from 1.
    pub epoch: usize,
    /// The mean loss of its steps.
    pub loss: f64,
    /// The learning rate of its last step.
    pub rate: f32,
    /// The share of the scored items, or of a sample of them, whose coarse class it then predicted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
    /// The images that it trained on.
    pub images: u64,
    /// How long it took, with any search for neighbours.
    pub seconds: f64,
    /// `images` over `seconds`.
    pub images_per_second: f64,
}

impl Epoch {
    /// Each epoch's loss, learning rate and any accuracy, as a report draws them.
    pub fn curves(epochs: &[Self]) -> Vec<Vec<f64>> {
        let values = |it: &Self| [it.loss, it.rate.into()].into_iter().chain(it.accuracy).collect();
        epochs.iter().map(values).collect()
    }
}

impl Folder {
    /// Brings the log up to date.
    pub fn write_log(&mut self, epochs: &[Epoch]) -> Result<()> {
        let line = |contents| serde_json::to_string(&Versioned { version: VERSION, contents });
        let log: String =
            epochs.iter().map(|it| line(it).expect("it is plain data") + "\n").collect();
        self.take()?;
        if !epochs.is_empty() {
            self.write_events(epochs)?;
        }
        if self.read(LOG)?.is_some_and(|it| it == log.as_bytes()) {
            Ok(())
        } else {
            self.write(LOG, log.as_bytes())
        }
    }

    /// The epochs in the log, if there is one.
    pub fn read_log(&self) -> Result<Vec<Epoch>> {
        let log = self.read(LOG)?.unwrap_or_default();
        let epochs = serde_json::Deserializer::from_slice(&log).into_iter();
        epochs.collect::<Result<_, _>>().map_err(|cause| Error::damaged(&self.path(LOG), cause))
    }
}
