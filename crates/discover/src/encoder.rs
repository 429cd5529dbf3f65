//! From image files to features.

use gsmax_data::input::decode;
use gsmax_data::{Images, Watcher};
use gsmax_train::{Classifier, Evaluation, Result};

use crate::backbone::Backbone;
use crate::cache::{self, Cache, Key};
use crate::items::{Item, read_all};

/// What a run's features come from.
pub(crate) enum Encoder {
    /// The user's own embeddings.
    Given,
    Backbone(Box<Backbone>),
    /// A network that was trained on the images, with the bytes of its model file.
    Trained(Box<Classifier>, Vec<u8>),
}

enum Lookup {
    Features(Vec<u8>),
    Pixels(Key, Vec<u8>),
}

/// A row of features for each item that can be read. The network sees only what is not cached.
pub(crate) fn by_backbone(
    backbone: &mut Backbone,
    items: &mut Vec<Item>,
    watcher: &dyn Watcher,
) -> Result<Vec<f32>> {
    let (image, width, mut features) = (backbone.image(), backbone.network.width(), Vec::new());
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
        let fresh = backbone.features(&pixels)?;
        let mut rows = fresh.chunks(width);
        if let Some(cache) = &cache {
            cache.add(keys.into_iter().zip(rows.clone().map(bytemuck::cast_slice)));
        }
        for lookup in &chunk {
            match lookup {
                Lookup::Features(bytes) => {
                    features.extend(bytemuck::pod_collect_to_vec::<_, f32>(bytes))
                }
                Lookup::Pixels(..) => features.extend(rows.next().into_iter().flatten()),
            }
        }
        Ok(())
    })?;
    Ok(features)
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
