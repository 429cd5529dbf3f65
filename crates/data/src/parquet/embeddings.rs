//! Embeddings in a Parquet table, which are read a batch at a time.

use std::sync::Arc;

use half::f16;
use parquet::basic::LogicalType;

use super::Shards;
use super::runs::{Leaf, Values};
use crate::table::numbers::{flaw, require_size};
use crate::{Error, Result};

/// The values in a batch.
const BATCH: usize = 1 << 20;

/// Embeddings that stay in their files until they are [read](Self::for_each_batch).
#[derive(Debug, Clone, PartialEq)]
pub struct StoredVectors {
    shards: Arc<Shards>,
    /// Each leaf, and how many numbers it gives a row.
    leaves: Vec<(usize, usize)>,
}

impl StoredVectors {
    pub(crate) fn new(shards: Arc<Shards>, leaves: Vec<(usize, usize)>) -> Result<Self> {
        let stored = Self { shards, leaves };
        require_size(&stored.shards.files[0].0, 1, stored.width()).map(|()| stored)
    }

    /// The numbers in a row.
    pub fn width(&self) -> usize {
        self.leaves.iter().map(|leaf| leaf.1).sum()
    }

    /// Hands `take` all the rows, in order.
    pub fn for_each_batch<E: From<Error>>(
        &self,
        mut take: impl FnMut(&[f32]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (width, mut batch, mut outcome) = (self.width(), Vec::new(), Ok(()));
        self.shards.each_group(&mut |group| {
            let readers = self.leaves.iter().map(|&(leaf, _)| Leaf::new(&group, leaf));
            let mut readers = readers.collect::<Result<Vec<_>>>()?;
            for (first, count) in group.batches(BATCH.div_ceil(width)) {
                batch.resize(count * width, 0.0);
                let mut start = 0;
                for (reader, &(leaf, own)) in readers.iter_mut().zip(&self.leaves) {
                    let (run, name) = (reader.next(count)?, &self.shards.names[leaf]);
                    let fault = |row, cause| {
                        Error::file(
                            group.path,
                            format!("row {} of its column {name:?} {cause}", first + row),
                        )
                    };
                    let is_half = self.shards.schema.column(leaf).logical_type_ref()
                        == Some(&LogicalType::Float16);
                    let numbers = widened(run.values, is_half)
                        .ok_or_else(|| fault(0, "holds no numbers".into()))?;
                    for (row, [levels, values]) in run.rows.into_iter().enumerate() {
                        let values = &numbers[values];
                        match flaw(values, own) {
                            _ if !values.is_empty() && values.len() < levels.len() => {
                                return Err(fault(row, "has a null".into()));
                            }
                            Some(cause) => return Err(fault(row, cause)),
                            None => batch[row * width + start..][..own].copy_from_slice(values),
                        }
                    }
                    start += own;
                }
                outcome = take(&batch);
                if outcome.is_err() {
                    return Ok(false);
                }
            }
            Ok(true)
        })?;
        outcome
    }

    pub(crate) fn load(&self) -> Result<Vec<f32>> {
        let (path, rows, mut all) = (&self.shards.files[0].0, self.shards.len(), Vec::new());
        require_size(path, rows, self.width())?;
        all.try_reserve_exact(rows * self.width()).map_err(|error| Error::file(path, error))?;
        self.for_each_batch(|rows| {
            all.extend_from_slice(rows);
            Ok::<_, Error>(())
        })?;
        Ok(all)
    }
}

fn widened(values: Values, is_half: bool) -> Option<Vec<f32>> {
    match values {
        Values::Floats(all) => Some(all),
        Values::Doubles(all) => Some(all.iter().map(|&it| it as f32).collect()),
        Values::Ints(all) => Some(all.iter().map(|&it| it as f32).collect()),
        Values::Longs(all) => Some(all.iter().map(|&it| it as f32).collect()),
        Values::Fixed(all) if is_half => all
            .iter()
            .map(|it| Some(f16::from_le_bytes(it.data().try_into().ok()?).into()))
            .collect(),
        _ => None,
    }
}
