//! How fast warm training steps are.

use std::time::Duration;

use gsmax_core::rng::Rng;
use gsmax_core::{DType, Device, Groups};
use gsmax_data::{Images, Labelled, Labels};
use gsmax_encode::Precision;

use crate::data::Training;
use crate::setup::Setup;
use crate::trainer::Trainer;
use crate::{Override, Recipe, Result};

/// CIFAR-100's shapes.
const IMAGE: [usize; 3] = [32, 32, 3];
const CLASSES: u32 = 20;
const SUBCLASSES: usize = 5;

/// The synthetic data set holds this many batches.
const BATCHES: usize = 8;

/// The result of [`throughput`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Throughput {
    /// The type of the body's activations.
    pub dtype: DType,
    /// The rate of the timed steps.
    pub images_per_second: f64,
    /// The most memory that the device has held since it was opened, where that is tracked.
    pub peak_bytes: Option<u64>,
}

/// Times whole training steps for about `duration`, once they are warm: drawing and augmenting a
/// batch, the `discover` head, the gradients and the update.
///
/// `network` is `small` or `wrn-DEPTH-WIDTH`, with the default settings or those of `cifar100-wrn`.
/// The images are noise in CIFAR-100's shapes, held on the device.
pub fn throughput(
    device: &Device,
    network: &str,
    batch: usize,
    precision: Precision,
    duration: Duration,
) -> Result<Throughput> {
    let base =
        if network == "small" { Recipe::default() } else { Recipe::load("cifar100-wrn", &[])? };
    let changes = [Override::new("network.name", network), Override::new("batch", batch)];
    let mut recipe = base.with(&changes)?;
    recipe.precision = precision;
    // It happens once, before the steps.
    recipe.data.whitening = None;
    let groups = Groups::uniform(CLASSES as usize * SUBCLASSES, SUBCLASSES)?;
    let setup = Setup { recipe: &recipe, device, design: None, preprocessing: None, observer: &() };
    let mut trainer =
        Trainer::new(setup, Training::Resident(noise(BATCHES * batch)?), groups, &())?;

    // The first step tunes the kernels, and the second is recorded.
    trainer.take_steps(2)?;
    let mut time = |steps: u32| {
        let mut outcome = Ok(());
        let took = device.backend().time(&mut || {
            outcome = (0..steps).try_for_each(|_| trainer.queue_step());
            Ok(())
        });
        outcome.and(Ok(took?))
    };
    let steps = (duration.div_duration_f64(time(1)?) as u32).clamp(1, 100_000);
    let seconds = time(steps)?.as_secs_f64();
    Ok(Throughput {
        dtype: trainer.classifier().dtype(),
        images_per_second: f64::from(steps) * batch as f64 / seconds,
        peak_bytes: device.backend().peak_bytes(),
    })
}

fn noise(items: usize) -> gsmax_data::Result<Labelled> {
    let (rng, bytes) = (Rng::new(0), items * IMAGE.iter().product::<usize>());
    let images = Images::new(IMAGE, (0..bytes).map(|at| rng.bits(at as u32) as u8).collect())?;
    let ids = (0..items as u32).map(|item| item % CLASSES).collect();
    Labelled::new(images, Labels::new(ids, (0..CLASSES).map(|id| id.to_string()).collect())?)
}
