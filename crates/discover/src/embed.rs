//! The features alone, as a `.npy` file.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use gsmax_core::Device;
use gsmax_data::{Items, is_written_by_gsmax, write_embeddings};
use gsmax_encode::features;
use gsmax_observe::Observer;
use gsmax_run::{files, is_same_file, write_whole};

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
        let mut columns = self.columns.clone();
        columns.prefers_content = true;
        let items = Items::read_every_row(input, &columns)?;
        self.for_embedding(&items)?;
        self.check_embeddings_file(input, out)?;
        let listed = items.len();
        let (rows, width) = self.features(device, listed, items, observer)?;
        write_whole(out, &mut |file| write_embeddings(file, &rows, width))?;
        let skipped = rows.chunks(width).filter(|row| row[0].is_nan()).count();
        Ok(Embedded { items: listed, width, skipped })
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
        let mut encoder = self.for_embedding(&items)?.pretrained(device, &items, observer)?;
        let (width, mut values) = (encoder.width(), features(&mut *encoder, &mut items, observer)?);
        values.resize(rows * width, f32::NAN);
        for item in (0..items.len()).rev().filter(|&item| items.row(item) != item) {
            values.copy_within(item * width..(item + 1) * width, items.row(item) * width);
            values[item * width..][..width].fill(f32::NAN);
        }
        Ok((values, width))
    }

    fn for_embedding(&self, items: &Items) -> Result<Self> {
        if items.content().width().is_some() {
            let cause = "it holds embeddings already".into();
            return Err(gsmax_data::Error::File { path: items.name().into(), cause }.into());
        } else if self.trains() {
            return Err(Error::Setting {
                name: "backbone",
                cause: "none gives features only in a search".into(),
            });
        }
        self.with_backbone(items)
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
