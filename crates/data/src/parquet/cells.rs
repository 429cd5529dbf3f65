//! A Parquet column as text.

use std::fmt::Write;

use half::f16;
use jiff::Timestamp;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use serde_json::Value;

use super::runs::{Leaf, Values};
use super::{Group, Shards};
use crate::{Column, Result};

const BATCH: usize = 1024;
/// Bytes are judged by so many values. They may be large pictures.
const JUDGED_VALUES: usize = 16;
const DAY: i128 = 86_400_000_000_000;

impl Shards {
    /// Whether a leaf holds bytes that are not text.
    pub fn is_binary(&self, leaf: usize) -> bool {
        self.binary.get(leaf) == Some(&true)
    }

    /// Older writers do not say that a column of bytes is text, so its first values must tell.
    pub(super) fn find_binary(&self) -> Result<Vec<bool>> {
        let is_plain_bytes = |column: &ColumnDescPtr| {
            column.physical_type() == Type::BYTE_ARRAY
                && column.converted_type() == ConvertedType::NONE
                && column.logical_type_ref().is_none()
        };
        let mut binary: Vec<_> = self.schema.columns().iter().map(is_plain_bytes).collect();
        for (leaf, is_binary) in binary.iter_mut().enumerate().filter(|it| *it.1) {
            self.each_group(&mut |group| {
                let run = Leaf::new(&group, leaf)?.next(group.rows.min(JUDGED_VALUES))?;
                let Values::Bytes(values) = run.values else { return Ok(false) };
                let is_text = |bytes| str::from_utf8(bytes).is_ok_and(|it| !it.contains('\0'));
                let texts = values.iter().filter(|it| is_text(it.data())).count();
                *is_binary = 2 * texts <= values.len();
                Ok(group.rows == 0)
            })?;
        }
        Ok(binary)
    }

    /// The names of the classes that a leaf's numbers stand for, as `datasets` keeps them.
    pub fn classes(&self, leaf: usize) -> Vec<String> {
        let Some(feature) = self.names.get(leaf).map(|name| &self.features[name]) else {
            return Vec::new();
        };
        let names = feature["names"].as_array().or(feature["feature"]["names"].as_array());
        names.into_iter().flatten().filter_map(Value::as_str).map(Into::into).collect()
    }

    /// Some leaves' cells in the first rows, `most` or a few more. A list stands in brackets, and a
    /// leaf of bytes has no cells.
    pub fn cells(&self, leaves: &[usize], most: usize) -> Result<Vec<Column>> {
        let (mut columns, mut rows) = (vec![Column::default(); leaves.len()], 0);
        self.each_group(&mut |group| {
            for (&leaf, cells) in
                leaves.iter().zip(&mut columns).filter(|it| !self.is_binary(*it.0))
            {
                self.push_cells(&group, leaf, most, cells)?;
            }
            rows += group.rows;
            Ok(rows < most && !leaves.is_empty())
        })?;
        Ok(columns)
    }

    fn push_cells(
        &self,
        group: &Group,
        leaf: usize,
        most: usize,
        cells: &mut Column,
    ) -> Result<()> {
        let (column, classes) = (&self.schema.column(leaf), &self.classes(leaf));
        let (mut reader, mut text) = (Leaf::new(group, leaf)?, String::new());
        for (_, count) in group.batches(BATCH.min(most)) {
            let run = reader.next(count)?;
            for [_, values] in &run.rows {
                text.clear();
                for at in values.clone() {
                    text += if at == values.start { "" } else { ", " };
                    write(&mut text, &run.values, at, column, classes)
                        .expect("a string takes anything");
                }
                if column.max_rep_level() > 0 && !values.is_empty() {
                    text = format!("[{text}]");
                }
                cells.push(text.trim());
            }
            if cells.len() >= most {
                break;
            }
        }
        Ok(())
    }
}

/// The number whose two's complement these bytes are, the highest first.
pub(super) fn signed(bytes: &[u8]) -> i128 {
    let sign = -i128::from(bytes.first().is_some_and(|&byte| byte >= 128));
    bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte))
}

fn write(
    out: &mut String,
    values: &Values,
    at: usize,
    column: &ColumnDescriptor,
    classes: &[String],
) -> std::fmt::Result {
    let (kind, is_decimal) =
        (column.logical_type_ref(), column.converted_type() == ConvertedType::DECIMAL);
    let is_unsigned =
        matches!(column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
    let number = match values {
        Values::Bools(all) => return out.write_str(if all[at] { "True" } else { "False" }),
        Values::Floats(all) => return write!(out, "{:?}", all[at]),
        Values::Doubles(all) => return write!(out, "{:?}", all[at]),
        Values::Moments(all) => return out.write_str(&moment(all[at].to_nanos().into(), false)),
        Values::Ints(all) if is_unsigned => all[at].cast_unsigned().into(),
        Values::Longs(all) if is_unsigned => all[at].cast_unsigned().into(),
        Values::Ints(all) => all[at].into(),
        Values::Longs(all) => all[at].into(),
        Values::Bytes(all) if is_decimal => signed(all[at].data()),
        Values::Fixed(all) if is_decimal => signed(all[at].data()),
        Values::Bytes(all) if let Ok(text) = str::from_utf8(all[at].data()) => {
            return out.write_str(text);
        }
        Values::Bytes(all) => return hexadecimal(out, all[at].data(), &[]),
        Values::Fixed(all) => {
            return match (kind, all[at].data()) {
                (Some(LogicalType::Float16), &[low, high]) => {
                    write!(out, "{:?}", f16::from_le_bytes([low, high]).to_f32())
                }
                (Some(LogicalType::Uuid), bytes) => hexadecimal(out, bytes, &[4, 6, 8, 10]),
                (_, bytes) => hexadecimal(out, bytes, &[]),
            };
        }
    };
    let nanoseconds = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => number * 1_000_000,
        TimeUnit::MICROS => number * 1000,
        TimeUnit::NANOS => number,
    };
    let scale = column.type_scale().clamp(0, 38) as usize;
    match (classes, kind) {
        // `datasets` writes -1 for an item without a class.
        ([_, ..], _) if number < 0 => Ok(()),
        (names, _) if let Some(name) = names.get(number as usize) => out.write_str(name),
        (_, Some(LogicalType::Timestamp(it))) => {
            out.write_str(&moment(nanoseconds(&it.unit), it.is_adjusted_to_u_t_c))
        }
        (_, Some(LogicalType::Time(it))) => out
            .write_str(moment(nanoseconds(&it.unit), false).rsplit('T').next().unwrap_or_default()),
        _ if column.converted_type() == ConvertedType::DATE => {
            out.write_str(moment(number * DAY, false).split('T').next().unwrap_or_default())
        }
        _ if is_decimal && scale > 0 => {
            let (unit, sign, size) = (
                10u128.pow(scale as u32),
                if number < 0 { "-" } else { "" },
                number.unsigned_abs(),
            );
            write!(out, "{sign}{}.{:0scale$}", size / unit, size % unit)
        }
        _ => write!(out, "{number}"),
    }
}

/// In ISO 8601's form.
fn moment(nanoseconds: i128, is_utc: bool) -> String {
    let text = Timestamp::from_nanosecond(nanoseconds)
        .map_or(nanoseconds.to_string(), |it| it.to_string());
    if is_utc { text } else { text.trim_end_matches('Z').into() }
}

fn hexadecimal(out: &mut String, bytes: &[u8], dashes: &[usize]) -> std::fmt::Result {
    let dash = |at| if dashes.contains(&at) { "-" } else { "" };
    bytes.iter().enumerate().try_for_each(|(at, byte)| write!(out, "{}{byte:02x}", dash(at)))
}
