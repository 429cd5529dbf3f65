//! The edits that a run keeps, and single ones that a program makes.

use std::collections::HashMap;
use std::path::Path;

use gsmax_data::read_text;
use gsmax_edits::{Edits, Error::NoSuchItem, Layout};
use gsmax_report::Report;
use serde::Deserialize;

use crate::{Error, Placed, Result, files};

const MAX_MEBIBYTES: u64 = 64;

/// One of the page's edits.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Edit {
    /// Gives the sub-class of this number a name.
    Rename(u32, String),
    /// Joins these sub-classes, under the lowest of their numbers.
    Merge(Vec<u32>),
    /// Takes back the last merge that made this sub-class, or else cuts it in two.
    Split(u32),
    /// Moves the items of these ids to this sub-class.
    Move(Vec<String>, u32),
}

impl Edit {
    pub(crate) fn make(&self, edits: &mut Edits, run: &Path, report: &Report) -> Result<()> {
        match self {
            Self::Rename(number, name) => edits.rename(*number, name)?,
            Self::Merge(numbers) => edits.merge(numbers)?,
            Self::Split(number) => edits.split(*number, &report.quarters())?,
            Self::Move(ids, to) => {
                let placed = Placed::open(run, &report.classes(), edits)?;
                let rows: HashMap<_, _> = placed.ids.iter().zip(0..).collect();
                for id in ids {
                    let row = rows.get(&**id).ok_or_else(|| NoSuchItem(id.clone()))?;
                    edits.move_item(&placed.located(*row), *to)?;
                }
            }
        }
        Ok(())
    }
}

/// The edits in a `given` file, or else those that the run keeps, for its `model` of this id.
pub fn edits_of(run: &Path, given: Option<&Path>, model: &str, layout: Layout) -> Result<Edits> {
    let kept = run.join(files::EDITS);
    let Some(path) = given.or(kept.exists().then_some(&kept)) else {
        return Ok(Edits::none(layout));
    };
    let edits = Edits::parse(&read_text(path, MAX_MEBIBYTES)?, Some(model), layout);
    edits.map_err(|cause| Error::Edits { path: path.into(), cause })
}
