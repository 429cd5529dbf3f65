//! Reads a user's items, with the files that go with them.

use std::path::Path;

use gsmax_data::{Content, Items, Reader, Role, Wanted};
use gsmax_encode::Input;
use gsmax_run::Model;

use crate::{Discover, Error, Result, Tune};

impl Discover {
    /// The items of `input`, with the [labels](Self::labels) and the [truth](Self::truth) joined to them.
    pub fn read(&self, input: impl AsRef<Path>) -> Result<Items> {
        let (input, column) = (input.as_ref(), self.columns.truth.as_deref());
        let mut items = read(self.reader()?, input, self.labels.as_deref())?.loaded()?;
        if let Some(file) = self.truth.as_deref().or(column.map(|_| input)) {
            items.join_column(file, Role::Truth, column)?;
        }
        Ok(items)
    }

    /// How it reads items. Whoever names a network wants it used, and not a table's embeddings.
    pub fn reader(&self) -> Result<Reader> {
        let columns = self.columns.clone();
        Ok(match &self.from {
            Some(run) => Model::open(run)?.0.reader(columns),
            None if self.backbone.is_none()
                && self.training.is_none()
                && self.tune != Some(Tune::On) =>
            {
                Reader { columns, ..Reader::default() }
            }
            None => Reader { columns, wanted: Wanted::TextsOrPictures, ..Reader::default() },
        })
    }
}

/// The items of `input`, with any `labels` from a file of their own.
pub(crate) fn read(reader: Reader, input: &Path, labels: Option<&Path>) -> Result<Items> {
    let Some(file) = labels else { return Ok(reader.read(input)?) };
    let reader = Reader { skips_labels: true, ..reader };
    let (mut items, named) = (reader.read(input)?, reader.columns.label.as_deref());
    let earlier = reader.precedent.as_ref().and_then(|it| it.columns.label.as_deref());
    match items.join_column(file, Role::Label, named.or(earlier)) {
        // The run's column serves only if the file has it.
        Err(gsmax_data::Error::WhichColumn { .. }) if named.is_none() && earlier.is_some() => {
            items.join(file, Role::Label)
        }
        joined => joined,
    }?;
    Ok(items)
}

/// The items must be what the model of a `run` takes.
pub(crate) fn require(run: &Path, items: &Items, wanted: Input) -> Result<()> {
    let embeddings = |width| format!("embeddings of {width} features");
    let made_from =
        if let Input::Vectors(width) = wanted { embeddings(width) } else { wanted.to_string() };
    let holds = match items.content() {
        Content::Measurements(columns) => Input::Measurements(columns.len()).to_string(),
        content => content.width().map_or_else(|| content.noun().into(), embeddings),
    };
    match made_from == holds {
        true => Ok(()),
        false => {
            Err(Error::OtherItems { run: run.into(), made_from, input: items.name().into(), holds })
        }
    }
}

/// An item's checksum, or 0 if its id is enough to know it by.
pub(crate) fn mark(items: &Items, item: usize) -> u32 {
    if items.has_own_id(item) { 0 } else { items.mark(item) }
}
