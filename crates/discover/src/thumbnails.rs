//! Small pictures of a few items. They are cached, since decoding photos is slow.

use gsmax_data::input::decode;
use gsmax_data::{Images, Watcher};
use gsmax_train::Result;
use rayon::prelude::*;

use crate::cache::{self, Cache};
use crate::items::Item;

const SHAPE: [usize; 3] = [64, 64, 3];
const BYTES: usize = SHAPE[0] * SHAPE[1] * SHAPE[2];

/// An item that can no longer be read is grey.
pub(crate) fn thumbnails(items: &[&Item], watcher: &dyn Watcher) -> Result<Images> {
    let cache = Cache::open("thumbnails", BYTES, watcher);
    let thumbnail = |item: &&Item| {
        let (path, bytes) = item.read().ok()?;
        let key = cache::key(&bytes);
        cache.as_ref().and_then(|cache| cache.get(&key)).or_else(|| {
            let pixels = decode(path, &bytes, SHAPE).ok()?;
            cache.iter().for_each(|cache| cache.add([(&key, &pixels[..])].into_iter()));
            Some(pixels)
        })
    };
    let pixels = items.par_iter().flat_map_iter(|item| thumbnail(item).unwrap_or(vec![128; BYTES]));
    Ok(Images::new(SHAPE, pixels.collect())?)
}
