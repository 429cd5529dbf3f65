//! Runs an encoder over all the items, a batch at a time.

use gsmax_data::Items;
use gsmax_observe::{Event, Observer};

use crate::batches::{Contents, for_each_batch};
use crate::cache::{Cache, Key};
use crate::forecast::Forecast;
use crate::{Batch, Encoder, Error, Input, Result, Signature};

/// A row of features for each item. A picture or text that cannot be read is named to the observer,
/// and removed from the items.
pub fn features(
    encoder: &mut dyn Encoder,
    items: &mut Items,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    let (width, mut all) = (encoder.width(), Vec::new());
    all.try_reserve_exact(items.len().saturating_mul(width)).map_err(|_| {
        gsmax_core::Error::OutOfMemory(format!(
            "there is no room for {} rows of {width} features",
            items.len()
        ))
    })?;
    encoder.warnings(items).iter().for_each(|line| observer.on(Event::Warning(line)));
    if let Some(signature) = cached_as(encoder) {
        let mut take = |record: &[f32]| all.extend(&record[record.len() - width..]);
        records(encoder, &signature, items, observer, &mut take)?;
    } else {
        for_each_batch(
            encoder.input(),
            encoder.batch_size(),
            items,
            observer,
            &mut |batch, count| {
                all.extend(whole_rows(encoder.encode(batch)?, count, width)?);
                Ok(())
            },
        )?;
    }
    Ok(all)
}

/// The encoder's [layers](Encoder::layers) with their names, for items that have been read before.
pub fn layers(encoder: &mut dyn Encoder, mut items: Items) -> Result<Vec<(String, Vec<f32>)>> {
    let (count, mut layers) = (items.len(), Vec::<Vec<_>>::new());
    if let Some(signature @ Signature { widths, .. }) = &cached_as(encoder) {
        layers.resize(widths.len(), Vec::new());
        records(encoder, signature, &mut items, &(), &mut |record| {
            let mut values = record.iter();
            layers.iter_mut().zip(widths).for_each(|(it, &n)| it.extend(values.by_ref().take(n)));
        })?;
    } else {
        for_each_batch(encoder.input(), encoder.batch_size(), &mut items, &(), &mut |batch, _| {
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

fn cached_as(encoder: &dyn Encoder) -> Option<Signature> {
    encoder.signature().filter(|_| matches!(encoder.input(), Input::Pictures(_) | Input::Texts))
}

fn whole_rows(values: Vec<f32>, items: usize, width: usize) -> Result<Vec<f32>> {
    match values.len() {
        count if count == items * width => Ok(values),
        values => Err(Error::WrongOutput { values, items, width }),
    }
}

struct Lookup {
    key: Key,
    record: Option<Vec<u8>>,
    /// Decoded. A picture that has a record is left out.
    contents: Option<Contents>,
}

/// Hands `take` the record of each item that can be read, which is its row of each layer. The
/// encoder sees only what the cache lacks.
fn records(
    encoder: &mut dyn Encoder,
    Signature { fingerprint, widths }: &Signature,
    items: &mut Items,
    observer: &dyn Observer,
    take: &mut dyn FnMut(&[f32]),
) -> Result<()> {
    let (input, width) = (encoder.input(), widths.iter().sum::<usize>());
    input.check(items)?;
    items.survey(observer);
    let (cache, maker) =
        (Cache::open(observer), format!("{fingerprint} {input:?} {:?}", items.levels()));
    let look_up = |items: &Items, item| {
        let contents = input.contents(items, item)?;
        let key = Cache::key(&maker, contents.bytes());
        let record = cache.get(&key, width * size_of::<f32>());
        let is_needed = record.is_none() || input == Input::Texts;
        let contents = is_needed.then(|| input.prepare(items, item, contents)).transpose()?;
        Ok(Lookup { key, record, contents })
    };
    let (mut forecast, mut cut) = (Forecast::new(items.content().noun(), items.len()), 0);
    items.read_all(
        input.fitting(encoder.batch_size(), items),
        observer,
        &look_up,
        &mut |batch| {
            let contents = |all: bool| -> Vec<_> {
                batch
                    .iter()
                    .filter(|it| all || it.record.is_none())
                    .flat_map(|it| &it.contents)
                    .collect()
            };
            let fresh = input.join(&contents(false), &mut |batch, count| {
                compute(encoder, widths, batch, count)
            })?;
            if input == Input::Texts {
                cut += input
                    .join(&contents(true), &mut |batch, _| Ok(encoder.count_cut(batch.texts()?)))?;
            }
            let (mut computed, mut entries) = (fresh.chunks(width), Vec::new());
            for Lookup { key, record, .. } in &batch {
                let new = if record.is_none() { computed.next() } else { None };
                entries.push((key, new.map(bytemuck::cast_slice)));
                record.iter().for_each(|bytes| take(&bytemuck::pod_collect_to_vec(bytes)));
                new.into_iter().for_each(&mut *take);
            }
            cache.keep(entries.into_iter());
            forecast.advance(batch.len(), fresh.len() / width, observer);
            Ok::<_, Error>(())
        },
    )?;
    if cut > 0 {
        let line =
            format!("{cut} of the texts were cut, since they are longer than the backbone reads");
        observer.on(Event::Warning(&line));
    }
    Ok(())
}

fn compute(
    encoder: &mut dyn Encoder,
    widths: &[usize],
    batch: Batch,
    count: usize,
) -> Result<Vec<f32>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let (mut given, mut layers) = (encoder.layers(batch)?.into_iter(), Vec::new());
    for &width in widths {
        layers.push((whole_rows(given.next().unwrap_or_default(), count, width)?, width));
    }
    let record = |at| layers.iter().flat_map(move |(rows, width)| &rows[at * width..][..*width]);
    Ok((0..count).flat_map(record).copied().collect())
}
