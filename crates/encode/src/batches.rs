//! Items in the form that an encoder takes.

use gsmax_data::{Content, Images, Items, decode};
use gsmax_observe::Observer;

use crate::{Batch, Error, Input, Result};

const VECTORS_IN_A_BATCH: usize = 4096;
/// The decoded pictures of a batch take no more.
const BATCH_BYTES: usize = 40 << 20;
/// A batch of texts has about so many, which take a CPU some seconds. A stop waits for one batch.
const BATCH_TEXT_BYTES: usize = 512 << 10;
/// An encoder is given no more of a text, so that a batch of books fits in memory.
const TEXT_BYTES: usize = 128 << 10;

/// Takes a batch, with its number of items.
pub(crate) type Take<'a, T = ()> = &'a mut dyn FnMut(Batch, usize) -> Result<T>;

/// Hands `take` the items as batches of `input`, of up to `size` pictures or texts. One that cannot
/// be read is named to the observer, and removed from the items.
pub fn for_each_batch(
    input: Input,
    size: usize,
    items: &mut Items,
    observer: &dyn Observer,
    take: Take,
) -> Result<()> {
    input.check(items)?;
    if let Content::Measurements(columns) = items.content() {
        return take(Batch::Measurements(columns, items.len()), items.len());
    } else if let Input::Vectors(width) = input {
        let mut take = |rows: &[f32]| match observer.is_cancelled() {
            true => Err(Error::Cancelled),
            false => take(Batch::Vectors(rows), rows.len() / width),
        };
        return match items.content() {
            Content::Stored(stored) => stored.for_each_batch(take),
            Content::Vectors { values, .. } => {
                values.chunks(VECTORS_IN_A_BATCH * width).try_for_each(&mut take)
            }
            _ => unreachable!("they were checked"),
        };
    }
    let read = |items: &Items, item| input.prepare(items, item, input.contents(items, item)?);
    items.read_all(input.fitting(size, items), observer, &read, &mut |batch| {
        input.join(&batch.iter().collect::<Vec<_>>(), take)
    })
}

/// One item.
pub(crate) enum Contents {
    Picture(Vec<u8>),
    Text(String),
}

impl Contents {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Picture(bytes) => bytes,
            Self::Text(text) => text.as_bytes(),
        }
    }
}

impl Input {
    pub(crate) fn check(self, items: &Items) -> Result<()> {
        match (self, items.content()) {
            (Self::Pictures(_), Content::Pictures(_)) => Ok(()),
            (Self::Texts, content) if content.is_text() => Ok(()),
            (Self::Vectors(wanted), content) if content.width() == Some(wanted) => Ok(()),
            (Self::Measurements(count), Content::Measurements(all)) if all.len() == count => Ok(()),
            _ => Err(Error::WrongInput(self.to_string())),
        }
    }

    /// The items of a batch, if the encoder likes `size`.
    pub(crate) fn fitting(self, size: usize, items: &Items) -> usize {
        let fitting = match self {
            Self::Pictures(shape) => BATCH_BYTES / shape.iter().product::<usize>().max(1),
            _ => {
                let sample = items.sample_of_texts(16);
                let bytes: usize = sample.iter().map(|text| text.len().min(TEXT_BYTES)).sum();
                BATCH_TEXT_BYTES * sample.len() / bytes.max(1)
            }
        };
        size.min(fitting).max(1)
    }

    /// An item as it is stored: a picture is still its file's bytes.
    pub(crate) fn contents(self, items: &Items, item: usize) -> gsmax_data::Result<Contents> {
        Ok(match self {
            Self::Pictures(_) => Contents::Picture(items.file(item)?.1),
            _ => {
                let text = items.text(item)?;
                Contents::Text(text[..text.floor_char_boundary(TEXT_BYTES)].into())
            }
        })
    }

    /// Decodes an item's [`contents`](Self::contents).
    pub(crate) fn prepare(
        self,
        items: &Items,
        item: usize,
        contents: Contents,
    ) -> gsmax_data::Result<Contents> {
        Ok(match (self, items.content(), contents) {
            (Self::Pictures(shape), Content::Pictures(files), Contents::Picture(bytes)) => {
                Contents::Picture(decode(&files[item], &bytes, shape, items.levels())?)
            }
            (.., contents) => contents,
        })
    }

    /// Hands `take` these [prepared](Self::prepare) items as one batch.
    pub(crate) fn join<T>(self, items: &[&Contents], take: Take<T>) -> Result<T> {
        let (mut pixels, mut texts) = (Vec::<&[u8]>::new(), Vec::<&str>::new());
        for item in items {
            match item {
                Contents::Picture(own) => pixels.push(own),
                Contents::Text(own) => texts.push(own),
            }
        }
        match self {
            Self::Pictures(shape) => {
                take(Batch::Pictures(&Images::new(shape, pixels.concat())?), items.len())
            }
            _ => take(Batch::Texts(&texts), items.len()),
        }
    }
}
