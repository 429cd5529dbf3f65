//! A network of the user's own, for images that no pretrained one suits.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use gsmax_core::Device;
use gsmax_data::input::{decode, named_classes};
use gsmax_data::{Dataset, Images, Labelled, Watcher};
use gsmax_train::tensor_file::TensorFile;
use gsmax_train::{
    Classifier, Error, Event, Existing, MODEL_VERSION, Override, Recipe, Result, Run, folder,
};

use crate::encoder::Encoder;
use crate::items::{Item, read_all};
use crate::{Count, Discover};

/// The sub-folder that holds the training run.
pub(crate) const FOLDER: &str = "network";
/// The neurons of each class while the network trains, if the count is yet to be found.
const NEURONS: usize = 5;
const MAX_NEURONS: usize = 4096;
const MAX_BYTES: usize = 8 << 30;

/// About a hundred seconds' worth on two cores, within reason.
pub(crate) fn default_epochs(items: usize) -> usize {
    (300_000 / items).clamp(10, 100)
}

/// Trains the small net on the labelled items, or goes on with the same run if it was cut off.
/// Returns it with the features of all the items that can be read. The settings are resolved.
pub(crate) fn train(
    settings: &Discover,
    device: &Device,
    items: &mut Vec<Item>,
    out: &Path,
    watcher: &dyn Watcher,
) -> Result<(Encoder, Vec<f32>)> {
    let side = settings.pixels.unwrap_or_default();
    let (image, mut pixels) = ([side, side, 3], Vec::new());
    if items.len() * side * side * 3 > MAX_BYTES {
        let count = items.len();
        return Err(Error::Recipe(format!(
            "{count} images of {side}×{side} pixels take more than the limit of {MAX_BYTES} bytes"
        )));
    }
    read_all(
        items,
        watcher,
        |path, bytes| decode(path, bytes, image),
        |chunk| {
            pixels.extend(chunk.concat());
            Ok(())
        },
    )?;
    let images = Images::new(image, pixels)?;

    let labels = named_classes(items.iter().filter_map(|item| item.label.as_deref()));
    if labels.names().len() < 2 {
        return Err(Error::Recipe(
            "a network learns nothing from one class; use a pretrained --backbone".into(),
        ));
    }
    let recipe = &recipe(settings, labels.names().len(), labels.ids().len())?;
    let labelled: Vec<_> = (0..items.len()).filter(|&at| items[at].label.is_some()).collect();
    let data = Dataset::unsplit(Labelled::new(images.select(&labelled), labels)?);

    let (out, stop) = (&out.join(FOLDER), &AtomicBool::new(false));
    let existing = if settings.overwrite { Existing::Replace } else { Existing::Resume };
    let run = Run { recipe, device, out, existing, started: Instant::now(), stop };
    run.execute(data, &mut |event| match event {
        Event::Started { epochs, images, images_done, .. } => {
            watcher.start(&format!("training a network for {epochs} epochs"), images - images_done);
        }
        Event::Progressed { images, .. } => watcher.advance(images),
        _ => {}
    })?;

    let path = out.join(folder::MODEL);
    let bytes = fs::read(&path).map_err(Error::at(&path))?;
    let file = TensorFile::decode(&path, &bytes, MODEL_VERSION)?;
    let mut classifier = Classifier::read(device, &file, file.description()?)?;
    let features = classifier.evaluate(images)?.features;
    Ok((Encoder::Trained(Box::new(classifier)), features))
}

fn recipe(settings: &Discover, classes: usize, items: usize) -> Result<Recipe> {
    let neurons = if let Count::Each(count) = settings.subclasses { count } else { NEURONS };
    let changes = [
        Override::new("seed", settings.seed),
        Override::new("epochs", settings.epochs.unwrap_or_default()),
        Override::new("subclasses", neurons.min(MAX_NEURONS / classes)),
        // A small collection needs more steps than whole batches would give it.
        Override::new("batch", (items / 16).clamp(16, 128)),
        Override::new("data.whitening", ""),
    ];
    Recipe::load("cifar100-small", &changes)
}
