//! Runs an encoder over all the items, a batch at a time.

use gsmax_data::{Content, Images, Items, decode};
use gsmax_observe::Observer;

use crate::cache::{self, Cache, Key};
use crate::{Batch, Encoder, Error, Input, Result, Signature};

const VECTORS_IN_A_BATCH: usize = 4096;

/// A row of features for each item. A picture that cannot be read is named to the observer, and
/// removed from the items.
pub fn features(
    encoder: &mut dyn Encoder,
    items: &mut Items,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    let (width, mut all) = (encoder.width(), Vec::new());
    if let Some(cached) = Cached::of(encoder) {
        let mut take = |record: &[f32]| all.extend(&record[record.len() - width..]);
        cached.records(encoder, items, observer, &mut take)?;
    } else {
        for_each_batch(encoder.input(), items, observer, &mut |batch, count| {
            all.extend(whole_rows(encoder.encode(batch)?, count, width)?);
            Ok(())
        })?;
    }
    Ok(all)
}

/// The encoder's [layers](Encoder::layers) with their names, for items that have been read before.
pub fn layers(encoder: &mut dyn Encoder, mut items: Items) -> Result<Vec<(String, Vec<f32>)>> {
    let (count, mut layers) = (items.len(), Vec::<Vec<_>>::new());
    if let Some(cached) = Cached::of(encoder) {
        let widths = &cached.signature.widths;
        layers.resize(widths.len(), Vec::new());
        cached.records(encoder, &mut items, &(), &mut |record| {
            let mut values = record.iter();
            layers.iter_mut().zip(widths).for_each(|(it, &n)| it.extend(values.by_ref().take(n)));
        })?;
    } else {
        for_each_batch(encoder.input(), &mut items, &(), &mut |batch, _| {
            let more = encoder.layers(batch)?;
            layers.resize(more.len(), Vec::new());
            layers.iter_mut().zip(more).for_each(|(layer, more)| layer.extend(more));
            Ok(())
        })?;
    }
    if items.len() == count { Ok(name_layers(layers)) } else { Err(Error::Changed) }
}

/// Gives an encoder's [layers](Encoder::layers) the names that a report shows.
pub fn name_layers(layers: Vec<Vec<f32>>) -> Vec<(String, Vec<f32>)> {
    let first = if layers.len() == 1 { "features" } else { "input" };
    let name = |at| if at == 0 { first.into() } else { format!("layer {at}") };
    layers.into_iter().enumerate().map(|(at, values)| (name(at), values)).collect()
}

/// Hands `take` the items as batches of `input`, each with its number of items. Pictures that
/// cannot be read go as in [`features`].
pub fn for_each_batch(
    input: Input,
    items: &mut Items,
    observer: &dyn Observer,
    take: &mut dyn FnMut(Batch, usize) -> Result<()>,
) -> Result<()> {
    match (input, items.content()) {
        (Input::Pictures(shape), Content::Pictures(_)) => {
            items.read_files(observer, &|path, bytes| decode(path, bytes, shape), &mut |batch| {
                take(Batch::Pictures(&Images::new(shape, batch.concat())?), batch.len())
            })
        }
        (Input::Vectors(wanted), &Content::Vectors { ref values, width }) if width == wanted => {
            values.chunks(VECTORS_IN_A_BATCH * width).try_for_each(|rows| {
                if observer.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                take(Batch::Vectors(rows), rows.len() / width)
            })
        }
        (Input::Pictures(_), _) => Err(Error::WrongInput("pictures".into())),
        (Input::Vectors(width), _) => Err(Error::WrongInput(format!("rows of {width} numbers"))),
    }
}

fn whole_rows(values: Vec<f32>, items: usize, width: usize) -> Result<Vec<f32>> {
    match values.len() {
        count if count == items * width => Ok(values),
        values => Err(Error::WrongOutput { values, items, width }),
    }
}

/// An encoder of pictures whose results are kept. A record is one picture's row of each layer.
struct Cached {
    signature: Signature,
    image: [usize; 3],
}

enum Lookup {
    Record(Vec<u8>),
    Pixels(Key, Vec<u8>),
}

impl Cached {
    fn of(encoder: &dyn Encoder) -> Option<Self> {
        let Input::Pictures(image) = encoder.input() else { return None };
        Some(Self { signature: encoder.signature()?, image })
    }

    /// Hands `take` the record of each item that can be read. The encoder sees only what is new.
    fn records(
        &self,
        encoder: &mut dyn Encoder,
        items: &mut Items,
        observer: &dyn Observer,
        take: &mut dyn FnMut(&[f32]),
    ) -> Result<()> {
        if !matches!(items.content(), Content::Pictures(_)) {
            return Err(Error::WrongInput("pictures".into()));
        }
        let width = self.signature.widths.iter().sum::<usize>();
        let name = format!("features-{}", self.signature.fingerprint);
        let cache = Cache::open(&name, width * size_of::<f32>(), observer);
        let look_up = |path: &_, bytes: &_| {
            let key = cache::key(bytes);
            match cache.as_ref().and_then(|cache| cache.get(&key)) {
                Some(record) => Ok(Lookup::Record(record)),
                None => Ok(Lookup::Pixels(key, decode(path, bytes, self.image)?)),
            }
        };
        items.read_files(observer, &look_up, &mut |batch| {
            let (mut keys, mut pixels) = (Vec::new(), Vec::new());
            for lookup in &batch {
                if let Lookup::Pixels(key, image) = lookup {
                    keys.push(key);
                    pixels.extend_from_slice(image);
                }
            }
            let fresh = self.compute(encoder, &Images::new(self.image, pixels)?)?;
            let mut records = fresh.chunks(width);
            if let Some(cache) = &cache {
                cache.add(keys.into_iter().zip(records.clone().map(bytemuck::cast_slice)));
            }
            for lookup in &batch {
                match lookup {
                    Lookup::Record(bytes) => take(&bytemuck::pod_collect_to_vec(bytes)),
                    Lookup::Pixels(..) => take(records.next().expect("each picture has a record")),
                }
            }
            Ok(())
        })
    }

    fn compute(&self, encoder: &mut dyn Encoder, images: &Images) -> Result<Vec<f32>> {
        if images.is_empty() {
            return Ok(Vec::new());
        }
        let (mut given, mut layers) =
            (encoder.layers(Batch::Pictures(images))?.into_iter(), Vec::new());
        for &width in &self.signature.widths {
            layers
                .push((whole_rows(given.next().unwrap_or_default(), images.len(), width)?, width));
        }
        let record =
            |at| layers.iter().flat_map(move |(rows, width)| &rows[at * width..][..*width]);
        Ok((0..images.len()).flat_map(record).copied().collect())
    }
}
