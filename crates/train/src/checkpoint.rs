//! `checkpoint.safetensors`: all that the next step depends on, besides the recipe and the data.
//!
//! Random numbers follow from the seed and the step, so they have no state to keep.

use std::path::Path;

use gsmax_autograd::Layout;
use gsmax_nn::{Tensors, Weights};
use gsmax_run::{Error, Result, TensorFile};
use serde::{Deserialize, Serialize};

use crate::finer::FinerState;
use crate::journal::Journal;

const VERSION: u32 = 1;

const VELOCITY: &str = "velocity.";
const TABLE: &str = "neighbours.table";
const MEMORY: &str = "neighbours.memory";

pub(crate) struct Checkpoint {
    pub(crate) progress: Progress,
    pub(crate) state: State,
}

/// How far which run has come.
#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) steps: usize,
    pub(crate) journal: Journal,
    /// The device's choice of kernels, which decides the bits.
    pub(crate) tuning: Option<String>,
}

/// Which run a checkpoint is from.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) recipe: String,
    /// The checksum of its training data.
    pub(crate) data: u32,
}

/// The trainer's buffers, on the host.
pub(crate) struct State {
    pub(crate) weights: Weights,
    pub(crate) velocity: Vec<f32>,
    /// The neighbours term's table and memory.
    pub(crate) neighbours: Option<(Vec<u32>, Vec<f32>)>,
    pub(crate) finer: FinerState,
}

impl Checkpoint {
    pub(crate) fn encode(&self, layout: &Layout) -> Vec<u8> {
        TensorFile::encode(VERSION, &self.progress, &self.state.tensors(layout))
    }

    /// The progress in the file at `path`, and the tensors of its [`State`].
    pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<(Progress, Tensors)> {
        let TensorFile { description, tensors, .. } = TensorFile::decode(path, bytes, VERSION)?;
        Ok((Progress::deserialize(description).map_err(|it| Error::damaged(path, it))?, tensors))
    }
}

impl State {
    pub(crate) fn tensors(&self, layout: &Layout) -> Tensors {
        let mut tensors = self.weights.tensors(layout);
        tensors.add_regions(VELOCITY, layout.parameters(), &self.velocity);
        if let Some((table, memory)) = &self.neighbours {
            tensors.add(TABLE, &[table.len()], table);
            tensors.add(MEMORY, &[memory.len()], memory);
        }
        for (at, head) in self.finer.iter().enumerate() {
            for (name, values) in finer_names(at).iter().zip(head) {
                tensors.add(name, &[values.len()], values);
            }
        }
        tensors
    }

    pub(crate) fn read(tensors: &Tensors, layout: &Layout) -> gsmax_core::Result<Self> {
        let finer_head = |at| {
            let [values, velocity] = finer_names(at).map(|name| tensors.values(&name).ok());
            Some([values?, velocity?])
        };
        Ok(Self {
            finer: (0..).map_while(finer_head).collect(),
            weights: Weights::read(tensors, layout)?,
            velocity: tensors.regions(VELOCITY, layout.parameters())?,
            neighbours: tensors.values(TABLE).ok().zip(tensors.values(MEMORY).ok()),
        })
    }
}

fn finer_names(head: usize) -> [String; 2] {
    ["values", "velocity"].map(|part| format!("finer.{head}.{part}"))
}
