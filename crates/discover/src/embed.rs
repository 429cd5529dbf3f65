//! The features alone, as a `.npy` file.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use gsmax_core::Device;
use gsmax_data::{Column, Content, Items, is_written_by_gsmax, write_embeddings};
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
        let mut items = Items::read_every_row(input, &self.columns)?;
        if let Content::Vectors { .. } = items.content() {
            let cause = "it holds embeddings already".into();
            return Err(gsmax_data::Error::File { path: input.into(), cause }.into());
        } else if self.trains() {
            return Err(Error::Setting {
                name: "backbone",
                cause: "none gives features only in a search".into(),
            });
        }
        let settings = self.with_backbone(&items)?;
        self.check_embeddings_file(input, out)?;
        let (mut encoder, listed) =
            (settings.pretrained(device, &items, observer)?, items.ids().clone());
        let (width, mut rows) = (encoder.width(), features(&mut *encoder, &mut items, observer)?);
        leave_gaps(&mut rows, width, items.ids(), &listed);
        write_whole(out, &mut |file| write_embeddings(file, &rows, width))?;
        Ok(Embedded { items: listed.len(), width, skipped: listed.len() - items.len() })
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

/// Gives each `listed` item that was not `kept` a row of NaN, so that the others keep their places.
fn leave_gaps(rows: &mut Vec<f32>, width: usize, kept: &Column, listed: &Column) {
    rows.resize(listed.len() * width, f32::NAN);
    let mut left = kept.len();
    for item in (0..listed.len()).rev() {
        if left > 0 && kept.cell(left - 1) == listed.cell(item) {
            left -= 1;
            rows.copy_within(left * width..(left + 1) * width, item * width);
        } else {
            rows[item * width..][..width].fill(f32::NAN);
        }
    }
}
