//! A network that is trained on the user's pictures, for those that no pretrained one suits.

use std::path::PathBuf;
use std::time::Instant;

use gsmax_core::Device;
use gsmax_data::{Dataset, Images, Items, Labelled, Numbering};
use gsmax_encode::{Input, for_each_batch};
use gsmax_observe::{Event, Observer};
use gsmax_run::Existing;
use gsmax_train::{Fitted, Override, Recipe, Run, fit};

use crate::discovery::Encoded;
use crate::{Count, Discover, Error, Result};

/// The neurons of each class while the network trains, if the count is yet to be found.
const NEURONS: usize = 5;
const MAX_NEURONS: usize = 4096;
const MAX_BYTES: usize = 8 << 30;
const BATCH: usize = 256;

/// Where the training keeps its own run.
pub(crate) struct Place {
    pub path: PathBuf,
    pub existing: Existing,
}

/// Trains the small net on the labelled items, and encodes all that can be read with it. The
/// settings are resolved.
pub(crate) fn train(
    settings: &Discover,
    device: &Device,
    items: &mut Items,
    place: Option<Place>,
    observer: &dyn Observer,
) -> Result<Encoded> {
    let images = decode_all(items, settings.pixels.unwrap_or_default(), observer)?;
    let classes = Numbering::new(items.labels());
    let labels = classes.labels();
    if labels.names().len() < 2 {
        return Err(Error::OneClass);
    }
    let recipe = &recipe(settings, labels.names().len(), labels.ids().len())?;
    let data = Dataset::unsplit(Labelled::new(images.select(&classes.labelled()), labels)?);
    let Fitted { mut classifier, epochs, .. } = match place {
        Some(Place { ref path, existing }) => {
            let run = Run { recipe, device, out: path, existing, started: Instant::now() };
            run.execute(data, &AsOneTask(observer))?.0
        }
        None => fit(recipe, device, data, &AsOneTask(observer))?,
    };
    let features = classifier.evaluate(&images)?.features;
    Ok(Encoded { epochs, ..Encoded::by(Box::new(classifier), features) })
}

fn decode_all(items: &mut Items, side: usize, observer: &dyn Observer) -> Result<Images> {
    let (count, shape, mut pixels) = (items.len(), [side, side, 3], Vec::new());
    if count * side * side * 3 > MAX_BYTES {
        let cause = format!(
            "is {side}, at which {count} images take more than the limit of {MAX_BYTES} bytes"
        );
        return Err(Error::Setting { name: "pixels", cause });
    }
    for_each_batch(Input::Pictures(shape), BATCH, items, observer, &mut |batch, _| {
        pixels.extend(batch.pictures()?.pixels());
        Ok(())
    })?;
    Ok(Images::new(shape, pixels)?)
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
    Ok(Recipe::load("cifar100-small", &changes)?)
}

/// The network's own neurons are not the ones that the search will find, so news of them would
/// mislead. The observer hears only how far the training has come.
struct AsOneTask<'a>(&'a dyn Observer);

impl Observer for AsOneTask<'_> {
    fn on(&self, event: Event) {
        match event {
            Event::TrainingStarted { epochs, images, images_done, .. } => {
                let task = &format!("training a network for {epochs} epochs");
                self.0.on(Event::Started { task, total: images - images_done });
            }
            Event::Stepped { images, .. } => self.0.on(Event::Advanced(images)),
            _ => {}
        }
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
