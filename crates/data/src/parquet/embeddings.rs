//! Embeddings in a Parquet table, which are read a batch at a time.

use std::sync::Arc;

use half::f16;
use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::schema::types::ColumnDescriptor;

use super::Shards;
use super::cells::signed;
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
        require_size(&stored.shards.files[0].path, 1, stored.width()).map(|()| stored)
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
                    let numbers = widened(run.values, &self.shards.schema.column(leaf))
                        .ok_or_else(|| fault(0, "holds no numbers".into()))?;
                    for (row, [levels, values]) in run.rows.into_iter().enumerate() {
                        let values = &numbers[values];
                        let out = &mut batch[row * width + start..][..own];
                        match flaw(values, own) {
                            // pandas writes NaN as null.
                            _ if values.is_empty() && levels.len() == own => out.fill(f32::NAN),
                            _ if !values.is_empty() && values.len() < levels.len() => {
                                return Err(fault(row, "has a null".into()));
                            }
                            Some(cause) => return Err(fault(row, cause)),
                            None => out.copy_from_slice(values),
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
        let (path, rows, mut all) = (&self.shards.files[0].path, self.shards.len(), Vec::new());
        require_size(path, rows, self.width())?;
        all.try_reserve_exact(rows * self.width()).map_err(|error| Error::file(path, error))?;
        self.for_each_batch(|rows| {
            all.extend_from_slice(rows);
            Ok::<_, Error>(())
        })?;
        Ok(all)
    }
}

impl Shards {
    /// Whether a column of the table is a leaf that stores numbers as such, and not as text.
    pub fn has_numbers(&self, leaf: usize) -> bool {
        self.schema.columns().get(leaf).is_some_and(|column| {
            column.physical_type() != Type::BYTE_ARRAY
                || column.converted_type() == ConvertedType::DECIMAL
        })
    }
}

fn widened(values: Values, column: &ColumnDescriptor) -> Option<Vec<f32>> {
    let kind = column.converted_type();
    let is_decimal = kind == ConvertedType::DECIMAL;
    let unit = if is_decimal { 10f64.powi(column.type_scale()) } else { 1.0 };
    let scaled = |number: f64| (number / unit) as f32;
    Some(match values {
        Values::Floats(all) => all,
        Values::Doubles(all) => all.iter().map(|&it| it as f32).collect(),
        Values::Bools(all) => all.into_iter().map(f32::from).collect(),
        Values::Ints(all) if kind == ConvertedType::UINT_32 => {
            all.iter().map(|it| it.cast_unsigned() as f32).collect()
        }
        Values::Longs(all) if kind == ConvertedType::UINT_64 => {
            all.iter().map(|it| it.cast_unsigned() as f32).collect()
        }
        Values::Ints(all) => all.iter().map(|&it| scaled(it.into())).collect(),
        Values::Longs(all) => all.iter().map(|&it| scaled(it as f64)).collect(),
        Values::Bytes(all) if is_decimal => {
            all.iter().map(|it| scaled(signed(it.data()) as f64)).collect()
        }
        Values::Fixed(all) if is_decimal => {
            all.iter().map(|it| scaled(signed(it.data()) as f64)).collect()
        }
        Values::Fixed(all) if column.logical_type_ref() == Some(&LogicalType::Float16) => all
            .iter()
            .map(|it| Some(f16::from_le_bytes(it.data().try_into().ok()?).into()))
            .collect::<Option<_>>()?,
        _ => return None,
    })
}
