//! The tape, the networks and whole runs, through the libraries.

mod devices;
mod gradients;
mod knowledge;
mod mlp;
mod networks;
mod own_network;
mod runs;
mod tape;
mod twins;

use std::collections::BTreeMap;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use gsmax_core::Device;
use gsmax_datasets::Dataset;
use gsmax_observe::{Event, Observer};
use gsmax_run::Existing;
use gsmax_train::{Error, Metrics, Override, Recipe, Run};
use safetensors::SafeTensors;
use tempfile::TempDir;

use crate::stripes;

/// A pooled convolution whose last group is short, and a linear layer.
const STACK: &str = "network.widths= network.name=stack \
    network.stack.layers=[{width=8,kernel=4,pool=3,group=3},{width=10,group=5}]";

/// The CPU and a GPU, real or emulated.
fn devices() -> impl Iterator<Item = Device> {
    [gsmax_cpu::device()]
        .into_iter()
        .chain(gsmax_emulator::has_cuda().then(gsmax_emulator::cuda_device))
}

/// Cancels a run after so many looks at its losses.
struct Patience(AtomicUsize);

impl Observer for Patience {
    fn on(&self, event: Event) {
        self.0.fetch_sub(matches!(event, Event::Stepped { .. }).into(), Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed) == 0
    }
}

/// A finished run on the striped images.
struct Trained {
    folder: TempDir,
    metrics: Metrics,
}

impl Trained {
    /// `changes` are `KEY=VALUE`s with spaces between them.
    fn on(device: &Device, changes: &str) -> Self {
        Self::in_pieces(device, changes, usize::MAX).0
    }

    /// Stops after each so many looks at the losses and resumes. Also counts the stops.
    fn in_pieces(device: &Device, changes: &str, looks: usize) -> (Self, usize) {
        let folder = stripes::folder();
        let changes: Vec<Override> =
            changes.split_whitespace().map(|it| it.parse().unwrap()).collect();
        let recipe = &Recipe::load(folder.path().join("stripes.toml"), &changes).unwrap();
        let data =
            Dataset::read(&recipe.data_format().unwrap(), folder.path().join("data")).unwrap();
        let (out, started) = (&folder.path().join("run"), Instant::now());
        let mut stops = 0;
        loop {
            let run = Run { recipe, device, out, existing: Existing::Resume, started };
            match run.execute(data.clone(), &Patience(looks.into())) {
                Err(Error::Stopped { .. }) => stops += 1,
                result => return (Self { metrics: result.unwrap().1, folder }, stops),
            }
        }
    }

    fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join("run").join(name)).unwrap()
    }

    /// One field of each epoch's record.
    fn logged(&self, field: &str) -> Vec<f32> {
        let log = self.file("log.jsonl");
        let records = serde_json::Deserializer::from_slice(&log).into_iter::<serde_json::Value>();
        records.map(|record| record.unwrap()[field].as_f64().unwrap() as f32).collect()
    }

    fn tensors(&self) -> BTreeMap<String, Vec<f32>> {
        let file = self.file("model.safetensors");
        let floats =
            |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        let tensors = SafeTensors::deserialize(&file).unwrap().tensors();
        tensors.into_iter().map(|(name, tensor)| (name, floats(tensor.data()))).collect()
    }
}
