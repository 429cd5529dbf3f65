//! Small pictures of a few items. They are cached, since decoding photos is slow.

use gsmax_data::{Images, Items, decode};
use gsmax_observe::Observer;
use rayon::prelude::*;

use crate::Result;
use crate::cache::{self, Cache};

const SHAPE: [usize; 3] = [64, 64, 3];
const BYTES: usize = SHAPE[0] * SHAPE[1] * SHAPE[2];

/// Some of the pictures at 64×64 pixels. One that can no longer be read is grey.
pub fn thumbnails(items: &Items, wanted: &[usize], observer: &dyn Observer) -> Result<Images> {
    let cache = Cache::open("thumbnails", BYTES, observer);
    let thumbnail = |&item: &usize| {
        let (path, bytes) = items.file(item).ok()?;
        let key = cache::key(&bytes);
        cache.as_ref().and_then(|cache| cache.get(&key)).or_else(|| {
            let pixels = decode(path, &bytes, SHAPE).ok()?;
            cache.iter().for_each(|cache| cache.add([(&key, &pixels[..])].into_iter()));
            Some(pixels)
        })
    };
    let pixels =
        wanted.par_iter().flat_map_iter(|item| thumbnail(item).unwrap_or(vec![128; BYTES]));
    Ok(Images::new(SHAPE, pixels.collect())?)
}
