//! Reads the items that are pictures or texts, a batch at a time.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use gsmax_observe::{Event, Observer};
use rayon::prelude::*;

use super::{Content, Items};
use crate::{Error, Images, Result, TextRules, decode, read_text, refuse};

const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
const MAX_FILE_BYTES: u64 = 2 << 30;
const MAX_TEXT_MEBIBYTES: u64 = 256;

impl Items {
    /// The path and the contents of an item's file.
    pub fn file(&self, item: usize) -> Result<(&Path, Vec<u8>)> {
        let Content::Pictures(files) = self.shown() else {
            return Err(Error::Invalid(format!("{} holds no pictures", self.name)));
        };
        let (path, mut bytes) = (&*files[item], Vec::new());
        let failed = |error| Error::file(path, error);
        if let Some(bytes) = self.blobs.as_ref().and_then(|it| it.get(self.row(item))) {
            return Ok((path, bytes.map_err(failed)?));
        }
        let file = File::open(path).map_err(failed)?;
        if file.metadata().is_ok_and(|it| it.len() > MAX_FILE_BYTES) {
            refuse!(path, "it is larger than the limit of {MAX_FILE_BYTES} bytes");
        }
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(failed)?;
        Ok((path, bytes))
    }

    /// An item's text, as the [rules](Self::text_rules) have it read.
    pub fn text(&self, item: usize) -> Result<Cow<'_, str>> {
        self.raw_text(item).map(|text| self.text_rules.apply(text))
    }

    /// What is left out of texts.
    pub fn text_rules(&self) -> &TextRules {
        &self.text_rules
    }

    /// Takes the rules of an earlier set, or those that were [learnt](TextRules::learnt) from this one.
    pub fn use_text_rules(&mut self, rules: TextRules) {
        self.text_rules = rules;
    }

    /// Up to so many of the texts that can be read, from all over the set.
    pub fn sample_of_texts(&self, count: usize) -> Vec<Cow<'_, str>> {
        // A fixed step would fall in with classes that take turns.
        let scattered =
            |at: usize| ((at as f64 * GOLDEN_RATIO).fract() * self.len() as f64) as usize;
        let item = |at| if self.len() <= count { at } else { scattered(at) };
        (0..count.min(self.len()))
            .into_par_iter()
            .filter_map(|at| self.text(item(at)).ok())
            .collect()
    }

    pub(super) fn raw_text(&self, item: usize) -> Result<Cow<'_, str>> {
        match self.shown() {
            Content::Texts(texts) => Ok(texts.cell(item).into()),
            Content::TextFiles(files) => {
                Ok(read_text(&files[item], MAX_TEXT_MEBIBYTES)?.trim().to_owned().into())
            }
            _ => Err(Error::Invalid(format!("{} holds no texts", self.name))),
        }
    }

    /// The first `characters` of an item on one line, if it is a text that can be read.
    pub fn excerpt(&self, item: usize, characters: usize) -> Option<String> {
        let text = self.text(item).ok()?;
        let mut all =
            text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
        let start: String = all.by_ref().take(characters).collect();
        Some(if all.next().is_some() { start + "…" } else { start })
    }

    /// Some of the pictures, [decoded](decode) to this shape. Each must be readable.
    pub fn pictures(&self, items: &[usize], shape: [usize; 3]) -> Result<Images> {
        let read = |&item: &usize| {
            self.file(item).and_then(|(path, it)| decode(path, &it, shape, self.levels))
        };
        Images::new(shape, items.par_iter().map(read).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Has `read` go through all the items on all threads, and hands `take` the results of `size`
    /// items at a time. An item that it fails on is named to the observer, and removed.
    pub fn read_all<T: Send, E: From<Error>>(
        &mut self,
        size: usize,
        observer: &dyn Observer,
        read: &(dyn Fn(&Self, usize) -> Result<T> + Sync),
        take: &mut dyn FnMut(Vec<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.survey(observer);
        let (count, mut kept, noun) = (self.len(), Vec::new(), self.content.noun());
        let column = self.roles.text.as_ref().map(|name| format!(" from the column {name:?}"));
        let task = &format!("reading {count} {noun}{}", column.unwrap_or_default());
        observer.on(Event::Started { task, total: count as u64 });
        for first in (0..count).step_by(size) {
            Error::unless_cancelled(observer)?;
            let (items, mut batch) = (first..count.min(first + size), Vec::new());
            let read = |item| read(self, item);
            let outcomes: Vec<_> = items.clone().into_par_iter().map(read).collect();
            for (item, outcome) in items.clone().zip(outcomes) {
                match outcome {
                    Ok(value) => {
                        kept.push(item);
                        batch.push(value);
                    }
                    Err(error) => {
                        // A run keeps the line, and its page may be passed on, so it names no folder.
                        let cause = if let Error::File { cause, .. } = error {
                            cause
                        } else {
                            error.to_string()
                        };
                        observer.on(Event::Warning(&format!(
                            "skipped {}: {cause}",
                            self.ids.cell(item)
                        )));
                    }
                }
            }
            if !batch.is_empty() {
                take(batch)?;
            }
            observer.on(Event::Advanced(items.len() as u64));
        }
        match kept.len() {
            0 => return Err(Error::Unreadable { count, noun }.into()),
            left if left < count => *self = self.select(&kept),
            _ => {}
        }
        Ok(())
    }
}
