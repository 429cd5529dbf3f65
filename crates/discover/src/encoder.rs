//! From image files to features.

use gsmax_data::input::decode;
use gsmax_data::{Images, Watcher};
use gsmax_train::probing::named;
use gsmax_train::{Classifier, Error, Evaluation, Result};

use crate::backbone::Backbone;
use crate::cache::{self, Cache, Key};
use crate::items::{Item, read_all};

/// What a run's features come from.
pub(crate) enum Encoder {
    /// The user's own embeddings.
    Given,
    Backbone(Box<Backbone>),
    /// A network that was trained on the images.
    Trained(Box<Classifier>),
}

enum Lookup {
    Features(Vec<u8>),
    Pixels(Key, Vec<u8>),
}

/// A row of features for each item that can be read.
pub(crate) fn by_backbone(
    backbone: &mut Backbone,
    items: &mut Vec<Item>,
    watcher: &dyn Watcher,
) -> Result<Vec<f32>> {
    let (width, mut features) = (backbone.network.width(), Vec::new());
    records(backbone, items, watcher, |record| features.extend(&record[record.len() - width..]))?;
    Ok(features)
}

/// The input and each layer, for items that have been read before.
pub(crate) fn layers(
    backbone: &mut Backbone,
    mut items: Vec<Item>,
) -> Result<Vec<(String, Vec<f32>)>> {
    let (widths, count) = (backbone.layers(), items.len());
    let mut layers = vec![Vec::new(); widths.len()];
    records(backbone, &mut items, &(), |record| {
        let mut values = record.iter();
        layers
            .iter_mut()
            .zip(&widths)
            .for_each(|(layer, &width)| layer.extend(values.by_ref().take(width)));
    })?;
    match items.len() == count {
        true => Ok(named(layers)),
        false => Err(Error::Recipe("some images were changed or removed during the run".into())),
    }
}

/// Hands `take` the record of each item that can be read. The network sees only what is not cached.
fn records(
    backbone: &mut Backbone,
    items: &mut Vec<Item>,
    watcher: &dyn Watcher,
    mut take: impl FnMut(&[f32]),
) -> Result<()> {
    let (image, width) = (backbone.image(), backbone.layers().iter().sum::<usize>());
    let name = format!("features-{}", backbone.fingerprint());
    let cache = Cache::open(&name, width * size_of::<f32>(), watcher);
    let look_up = |path: &_, bytes: &_| {
        let key = cache::key(bytes);
        match cache.as_ref().and_then(|cache| cache.get(&key)) {
            Some(features) => Ok(Lookup::Features(features)),
            None => Ok(Lookup::Pixels(key, decode(path, bytes, image)?)),
        }
    };
    read_all(items, watcher, look_up, |chunk| {
        let (mut keys, mut pixels) = (Vec::new(), Vec::new());
        for lookup in &chunk {
            if let Lookup::Pixels(key, image) = lookup {
                keys.push(key);
                pixels.extend_from_slice(image);
            }
        }
        let fresh = backbone.records(&pixels)?;
        let mut rows = fresh.chunks(width);
        if let Some(cache) = &cache {
            cache.add(keys.into_iter().zip(rows.clone().map(bytemuck::cast_slice)));
        }
        for lookup in &chunk {
            match lookup {
                Lookup::Features(bytes) => take(&bytemuck::pod_collect_to_vec(bytes)),
                Lookup::Pixels(..) => take(rows.next().expect("each image has a record")),
            }
        }
        Ok(())
    })
}

/// What the network makes of the items that can be read.
pub(crate) fn by_classifier(
    classifier: &mut Classifier,
    items: &mut Vec<Item>,
    watcher: &dyn Watcher,
) -> Result<Evaluation> {
    let (image, mut all) = (classifier.description.image, Evaluation::default());
    read_all(
        items,
        watcher,
        |path, bytes| decode(path, bytes, image),
        |chunk| {
            if !chunk.is_empty() {
                all.append(classifier.evaluate(Images::new(image, chunk.concat())?)?);
            }
            Ok(())
        },
    )?;
    Ok(all)
}
