//! Reads the items that are pictures, a batch at a time.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use gsmax_observe::{Event, Observer};
use rayon::prelude::*;

use super::{Content, Items};
use crate::error::{go_on, refuse};
use crate::{Error, Images, Result, decode};

const MAX_FILE_BYTES: u64 = 2 << 30;
/// The files that are read between two passes of a network.
const BATCH: usize = 256;

impl Items {
    /// The path and the contents of an item's file.
    pub fn file(&self, item: usize) -> Result<(&Path, Vec<u8>)> {
        let Content::Pictures(files) = &self.content else {
            return Err(Error::Invalid(format!("{} holds no pictures", self.name)));
        };
        let (path, mut bytes) = (&*files[item], Vec::new());
        let failed = |error| Error::file(path, error);
        let file = File::open(path).map_err(failed)?;
        if file.metadata().is_ok_and(|it| it.len() > MAX_FILE_BYTES) {
            refuse!(path, "it is larger than the limit of {MAX_FILE_BYTES} bytes");
        }
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(failed)?;
        Ok((path, bytes))
    }

    /// Some of the pictures, [decoded](decode) to this shape. Each must be readable.
    pub fn pictures(&self, items: &[usize], shape: [usize; 3]) -> Result<Images> {
        let read = |&item: &usize| self.file(item).and_then(|(path, it)| decode(path, &it, shape));
        Images::new(shape, items.par_iter().map(read).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Has `read` go through all the files on all threads, and hands `take` its results a batch at
    /// a time. An item that it fails on is named to the observer, and removed.
    pub fn read_files<T: Send, E: From<Error>>(
        &mut self,
        observer: &dyn Observer,
        read: &(dyn Fn(&Path, &[u8]) -> Result<T> + Sync),
        take: &mut dyn FnMut(Vec<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (count, mut kept) = (self.len(), Vec::new());
        observer
            .on(Event::Started { task: &format!("reading {count} images"), total: count as u64 });
        for first in (0..count).step_by(BATCH) {
            go_on(observer)?;
            let (items, mut batch) = (first..count.min(first + BATCH), Vec::new());
            let read = |item| self.file(item).and_then(|(path, bytes)| read(path, &bytes));
            let outcomes: Vec<_> = items.clone().into_par_iter().map(read).collect();
            for (item, outcome) in items.clone().zip(outcomes) {
                match outcome {
                    Ok(value) => {
                        kept.push(item);
                        batch.push(value);
                    }
                    Err(error) => observer.on(Event::Note(&format!("skipped {error}"))),
                }
            }
            if !batch.is_empty() {
                take(batch)?;
            }
            observer.on(Event::Advanced(items.len() as u64));
        }
        match kept.len() {
            0 => return Err(Error::Unreadable(count).into()),
            left if left < count => *self = self.select(&kept),
            _ => {}
        }
        Ok(())
    }
}
