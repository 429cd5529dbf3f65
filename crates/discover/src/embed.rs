//! The features alone, as a `.npy` file.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use gsmax_core::Device;
use gsmax_data::{Items, Reader, Wanted, is_written_by_gsmax, write_embeddings};
use gsmax_encode::{features, full_name};
use gsmax_observe::{Event, Observer};
use gsmax_run::{files, is_same_file, write_whole};

use crate::intake::{learnt_rules, shared_passages};
use crate::resolve::MULTILINGUAL_BACKBONE;
use crate::{Discover, Error, Result};

/// How an embedding went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Embedded {
    /// The rows that were written.
    pub items: usize,
    /// The features in a row.
    pub width: usize,
    /// The items that could not be read. Their rows are NaN.
    pub skipped: usize,
}

impl Discover {
    /// Writes the [backbone](Self::backbone)'s features to `out`, with a row of `f32`s for each item
    /// of `input`, in its order. It needs no labels.
    pub fn embed(
        &self,
        device: &Device,
        input: impl AsRef<Path>,
        out: impl AsRef<Path>,
        observer: &dyn Observer,
    ) -> Result<Embedded> {
        let (input, out) = (input.as_ref(), out.as_ref());
        let items = self.reader_to_embed().read(input)?;
        self.require_embeddable(&items)?;
        self.check_embeddings_file(input, out)?;
        let listed = items.len();
        let (rows, width) = self.features(device, listed, items, observer)?;
        write_whole(out, &mut |file| write_embeddings(file, &rows, width))?;
        let skipped = rows.chunks(width).filter(|row| row[0].is_nan()).count();
        Ok(Embedded { items: listed, width, skipped })
    }

    /// How it reads items for [`features`](Self::features).
    pub fn reader_to_embed(&self) -> Reader {
        Reader {
            columns: self.columns.clone(),
            wanted: Wanted::TextsOrPictures,
            precedent: None,
            skips_labels: true,
            keeps_every_row: true,
        }
    }

    /// The [backbone](Self::backbone)'s features, and their width. Each item fills its own
    /// [row](Items::row) among so many `rows`, and the others are NaN.
    pub fn features(
        &self,
        device: &Device,
        rows: usize,
        mut items: Items,
        observer: &dyn Observer,
    ) -> Result<(Vec<f32>, usize)> {
        self.require_embeddable(&items)?;
        items.account_of_table(observer);
        let settings = self.with_backbone(&items, observer)?;
        if self.backbone.is_none() && settings.backbone == Some(full_name(MULTILINGUAL_BACKBONE)) {
            let line = format!(
                "these features are those of the backbone {MULTILINGUAL_BACKBONE}; name it for any other texts that are to be compared with them"
            );
            observer.on(Event::Warning(&line));
        }
        // A text's features must not depend on the others that come with it.
        if let Some(passages) = shared_passages(&learnt_rules(&items)) {
            observer.on(Event::Warning(&format!(
                "{passages}; it counts in these features, but a search of the texts leaves it out"
            )));
        }
        let mut encoder = settings.pretrained(device, &items, observer)?;
        let (width, mut values) = (encoder.width(), features(&mut *encoder, &mut items, observer)?);
        values.resize(rows * width, f32::NAN);
        for item in (0..items.len()).rev().filter(|&item| items.row(item) != item) {
            values.copy_within(item * width..(item + 1) * width, items.row(item) * width);
            values[item * width..][..width].fill(f32::NAN);
        }
        Ok((values, width))
    }

    fn require_embeddable(&self, items: &Items) -> Result<()> {
        if !items.features().is_empty() {
            let cause =
                format!("it holds {} already, and no texts or images", items.content().noun());
            return Err(gsmax_data::Error::File { path: items.name().into(), cause }.into());
        } else if self.trains() {
            return Err(Error::Setting {
                name: "backbone",
                cause: "none gives features only in a search".into(),
            });
        }
        Ok(())
    }

    fn check_embeddings_file(&self, input: &Path, out: &Path) -> Result<()> {
        let is_in_a_run =
            out.ends_with(files::FEATURES) && out.with_file_name(files::MODEL).exists();
        let is_ours = is_written_by_gsmax(out) && !is_in_a_run;
        match out.metadata() {
            _ if is_same_file(input, out) => Err(Error::WouldReplace(out.into())),
            _ if out.is_dir() || out.to_string_lossy().ends_with(std::path::is_separator) => {
                Err(gsmax_run::Error::at(out)(ErrorKind::IsADirectory.into()).into())
            }
            Ok(found) if !found.is_file() || !(self.overwrite || is_ours || found.len() == 0) => {
                Err(Error::NotOurs { path: out.into(), expected: "an earlier embedding" })
            }
            _ => Ok(out
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .map_err(gsmax_run::Error::at(out))?),
        }
    }
}
