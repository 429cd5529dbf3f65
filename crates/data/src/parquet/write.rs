//! Writes a table of results, with the user's own columns in the types that they came in.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::FileReader;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;

use super::runs::{Leaf, Values};
use super::{Group, Shards};
use crate::{Column, Error, Items};

const MAKER: &str = "gsmax";
/// The rows in a group, unless the input has groups of its own, and in a batch that is copied.
const GROUP: usize = 1 << 17;
const BATCH: usize = 4096;

type Writer<'a> = SerializedRowGroupWriter<'a, Vec<u8>>;

/// A column of results, with a value for each item.
#[derive(Debug, Clone, Copy)]
pub enum Typed<'a> {
    /// A blank one is null.
    Texts(&'a Column),
    /// Whole numbers, or nulls.
    Integers(&'a [Option<u32>]),
    /// Real numbers.
    Floats(&'a [f32]),
    /// Truth values.
    Flags(&'a [bool]),
}

enum Part<'a> {
    Ours(Typed<'a>),
    /// The column of the input's schema that has this number.
    Copied(usize),
}

/// Whether [`write_parquet`] made this file.
pub fn is_parquet_by_gsmax(path: &Path) -> bool {
    path.is_file()
        && super::open(path)
            .is_ok_and(|it| it.metadata().file_metadata().created_by() == Some(MAKER))
}

/// Writes the `first` columns, the items' [further](Items::further_columns) ones, and the `last`.
/// No further column keeps a name that is `taken`.
pub fn write_parquet(
    out: &mut dyn Write,
    items: &Items,
    [first, last]: [&[(&str, Typed)]; 2],
    taken: &[&str],
) -> io::Result<()> {
    let shards = items.shards();
    let kept: HashSet<_> = items.leaves().flatten().collect();
    let ours = |&(name, cells): &(&str, _)| (name.to_owned(), Part::Ours(cells));
    let mut parts: Vec<_> = first.iter().map(ours).collect();
    for ((name, cells), leaf) in items.further_columns(taken).into_iter().zip(items.leaves()) {
        let Some((schema, leaf)) = shards.map(|it| &it.schema).zip(leaf) else {
            parts.push((name, Part::Ours(Typed::Texts(cells))));
            continue;
        };
        let (root, own) = (schema.get_column_root_idx(leaf), schema.get_column_root(leaf).name());
        // A struct is copied once, whole. The fields beside a picture's bytes go as text.
        let leaves =
            || (0..schema.num_columns()).filter(|&it| schema.get_column_root_idx(it) == root);
        // The nulls of a list or a struct cannot be copied into another file's levels.
        let is_nested = !schema.get_column_root(leaf).is_primitive();
        let is_uneven = |leaf| is_nested && shards.is_some_and(|it| it.differ_in_nulls(leaf));
        if !leaves().all(|it| kept.contains(&it) && !is_uneven(it)) {
            parts.push((name, Part::Ours(Typed::Texts(cells))));
        } else if leaves().next() == Some(leaf) {
            parts.push((
                if leaves().count() > 1 && !taken.contains(&own) { own.into() } else { name },
                Part::Copied(root),
            ));
        }
    }
    parts.extend(last.iter().map(ours));
    write_parts(out, &parts, shards.map(|it| &**it), (items.len(), &|item| items.row(item)))
}

/// Writes a table of so many `rows` that [`write_parquet`] has made again, with some of its columns
/// `replaced`. Those that it lacks come last.
pub fn rewrite_parquet(
    out: &mut dyn Write,
    path: &Path,
    rows: usize,
    replaced: &[(&str, Typed)],
) -> io::Result<()> {
    let shards = Shards::open(&[path.into()]).map_err(io::Error::other)?;
    if shards.len() != rows || !is_parquet_by_gsmax(path) {
        return Err(io::Error::other("it is no longer the table that the run wrote"));
    }
    let names: Vec<_> =
        shards.schema.root_schema().get_fields().iter().map(|it| it.name()).collect();
    let part = |(root, &name): (usize, &&str)| {
        let ours = replaced.iter().find(|it| it.0 == name);
        (name.to_owned(), ours.map_or(Part::Copied(root), |it| Part::Ours(it.1)))
    };
    let added = replaced.iter().filter(|it| !names.contains(&it.0));
    let parts =
        names.iter().enumerate().map(part).chain(added.map(|it| (it.0.into(), Part::Ours(it.1))));
    write_parts(out, &Vec::from_iter(parts), Some(&shards), (rows, &|item| item))
}

/// There are `len` items, each of which has its `row` in the shards.
fn write_parts(
    out: &mut dyn Write,
    parts: &[(String, Part)],
    shards: Option<&Shards>,
    (len, row): (usize, &dyn Fn(usize) -> usize),
) -> io::Result<()> {
    let field = |(name, part): &(String, Part)| match *part {
        Part::Ours(cells) => cells.field(name),
        Part::Copied(root) => {
            let shards = shards.expect("it came from there");
            let is_optional = shards.leaves_of(root).any(|leaf| shards.differ_in_nulls(leaf));
            renamed(&shards.schema.root_schema().get_fields()[root], name, is_optional)
        }
    };
    let fields = parts.iter().map(|part| field(part).map(Arc::new)).collect::<Result<_, _>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder()
        .set_created_by(MAKER.into())
        .set_compression(Compression::SNAPPY);
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?;
    let mut write_group = |own: Range<usize>, source: Option<(&Group, usize)>| -> io::Result<()> {
        let mut writer = file.next_row_group()?;
        for (_, part) in parts {
            match (part, source) {
                (Part::Ours(cells), _) => cells.write(own.clone(), &mut writer)?,
                (&Part::Copied(root), Some((group, start))) => {
                    let rows: Vec<_> = own.clone().map(|item| row(item) - start).collect();
                    copy(
                        group,
                        shards.expect("it came from there").leaves_of(root),
                        &rows,
                        &mut writer,
                    )?;
                }
                _ => unreachable!("only a Parquet input has columns to copy"),
            }
        }
        writer.close()?;
        out.write_all(&std::mem::take(file.inner_mut()))
    };
    if let Some(shards) = shards {
        let (mut item, mut start, mut outcome) = (0, 0, Ok(()));
        let read = shards.each_group(&mut |group| {
            let end = (item..len).find(|&it| row(it) >= start + group.rows).unwrap_or(len);
            if item < end {
                outcome = write_group(item..end, Some((&group, start)));
            }
            (item, start) = (end, start + group.rows);
            Ok(outcome.is_ok())
        });
        read.map_err(io::Error::other).and(outcome)?;
    } else {
        for first in (0..len).step_by(GROUP) {
            write_group(first..len.min(first + GROUP), None)?;
        }
    }
    out.write_all(&file.into_inner()?)
}

impl Shards {
    fn leaves_of(&self, root: usize) -> impl Iterator<Item = usize> {
        (0..self.schema.num_columns())
            .filter(move |&it| self.schema.get_column_root_idx(it) == root)
    }

    /// Whether a leaf may have nulls in some of the files, but not in all.
    fn differ_in_nulls(&self, leaf: usize) -> bool {
        let level = self.schema.column(leaf).max_def_level();
        self.files.iter().any(|it| it.schema.column(it.leaves[leaf]).max_def_level() != level)
    }
}

impl Typed<'_> {
    fn field(self, name: &str) -> Result<Type, ParquetError> {
        let (physical, logical) = match self {
            Self::Texts(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            Self::Integers(_) => (Physical::INT64, None),
            Self::Floats(_) => (Physical::FLOAT, None),
            Self::Flags(_) => (Physical::BOOLEAN, None),
        };
        Type::primitive_type_builder(name, physical)
            .with_logical_type(logical)
            .with_repetition(Repetition::OPTIONAL)
            .build()
    }

    fn write(self, items: Range<usize>, writer: &mut Writer) -> Result<(), ParquetError> {
        let mut column = writer.next_column()?.expect("the schema has it");
        for batch in items.clone().step_by(BATCH).map(|first| first..items.end.min(first + BATCH)) {
            let (values, defined): (_, Vec<i16>) = match self {
                Self::Texts(cells) => {
                    let cells = batch.map(|item| cells.get(item));
                    (
                        Values::Bytes(cells.clone().flatten().map(Into::into).collect()),
                        cells.map(|it| it.is_some().into()).collect(),
                    )
                }
                Self::Integers(cells) => {
                    let cells = cells[batch].iter().copied();
                    (
                        Values::Longs(cells.clone().flatten().map(Into::into).collect()),
                        cells.map(|it| it.is_some().into()).collect(),
                    )
                }
                Self::Flags(cells) => {
                    (Values::Bools(cells[batch.clone()].into()), vec![1; batch.len()])
                }
                Self::Floats(cells) => {
                    (Values::Floats(cells[batch.clone()].into()), vec![1; batch.len()])
                }
            };
            let all = 0..defined.iter().filter(|&&level| level == 1).count();
            values.write(&[all], [Some(&defined), None], column.untyped())?;
        }
        column.close()
    }
}

/// Copies some `rows` of a group, which are in rising order, in each leaf of a column.
fn copy(
    group: &Group,
    leaves: impl Iterator<Item = usize>,
    rows: &[usize],
    writer: &mut Writer,
) -> io::Result<()> {
    let failed = |error: Error| io::Error::other(error);
    for leaf in leaves {
        let mut column = writer.next_column()?.expect("the schema has it");
        let (mut reader, mut left) = (Leaf::new(group, leaf).map_err(failed)?, rows);
        for (first, count) in group.batches(BATCH) {
            let (run, first) = (reader.next(count).map_err(failed)?, first - group.first);
            let wanted;
            (wanted, left) = left.split_at(left.partition_point(|&row| row < first + count));
            let ranges = |which: usize| -> Vec<_> {
                wanted.iter().map(|row| run.rows[row - first][which].clone()).collect()
            };
            let mut levels = [&run.defined, &run.repeated].map(|all| -> Option<Vec<_>> {
                (!all.is_empty())
                    .then(|| ranges(0).into_iter().flat_map(|it| &all[it]).copied().collect())
            });
            // This file has no nulls, but another may have, and then the copy needs the levels.
            levels[0].get_or_insert_with(|| vec![1; wanted.len()]);
            run.values.write(
                &ranges(1),
                levels.each_ref().map(Option::as_deref),
                column.untyped(),
            )?;
        }
        column.close()?;
    }
    Ok(())
}

fn renamed(field: &Type, name: &str, is_optional: bool) -> Result<Type, ParquetError> {
    let info = field.get_basic_info();
    let (repetition, converted, logical) =
        (info.repetition(), info.converted_type(), info.logical_type_ref().cloned());
    let repetition = if is_optional { Repetition::OPTIONAL } else { repetition };
    match field {
        Type::GroupType { fields, .. } => Type::group_type_builder(name)
            .with_fields(fields.clone())
            .with_repetition(repetition)
            .with_converted_type(converted)
            .with_logical_type(logical)
            .build(),
        &Type::PrimitiveType { physical_type, type_length, scale, precision, .. } => {
            Type::primitive_type_builder(name, physical_type)
                .with_length(type_length)
                .with_scale(scale)
                .with_precision(precision)
                .with_repetition(repetition)
                .with_converted_type(converted)
                .with_logical_type(logical)
                .build()
        }
    }
}
