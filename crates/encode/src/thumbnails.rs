//! Small pictures of a few items. They are cached, since decoding photos is slow.

use gsmax_data::{Images, Items, decode};
use gsmax_observe::Observer;
use rayon::prelude::*;

use crate::Result;
use crate::cache::Cache;

/// Some of the pictures as squares of this `side`. One that can no longer be read is grey.
pub fn thumbnails(
    items: &Items,
    wanted: &[usize],
    side: usize,
    observer: &dyn Observer,
) -> Result<Images> {
    let (cache, levels) = (Cache::open(observer), items.levels());
    let (maker, shape, len) =
        (&format!("thumbnail {side} {levels:?}"), [side, side, 3], side * side * 3);
    let thumbnail = |&item: &usize| {
        let (path, bytes) = items.file(item).ok()?;
        let key = Cache::key(maker, &bytes);
        let fresh = || Some((key, decode(path, &bytes, shape, levels).ok()?, true));
        cache.get(&key, len).map(|pixels| (key, pixels, false)).or_else(fresh)
    };
    let found: Vec<_> = wanted.par_iter().map(thumbnail).collect();
    cache.keep(
        found.iter().flatten().map(|(key, pixels, is_new)| (key, is_new.then_some(&pixels[..]))),
    );
    let pixels = found.into_iter().flat_map(|it| it.map_or(vec![128; len], |it| it.1));
    Ok(Images::new(shape, pixels.collect())?)
}
