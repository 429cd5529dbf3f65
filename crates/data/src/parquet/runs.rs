//! One leaf's values, a run of rows at a time.

use std::ops::Range;
use std::path::Path;

use parquet::column::reader::ColumnReader;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::errors::ParquetError;

use super::{Group, guarded};
use crate::{Result, refuse};

macro_rules! physical_types {
    ($($variant:ident($type:ty) $reader:ident $writer:ident),+) => {
        /// Those that are not null.
        pub(super) enum Values {
            $($variant(Vec<$type>)),+
        }

        impl Values {
            /// Also gives the number of rows and of levels.
            fn read(reader: &mut ColumnReader, rows: usize, [defined, repeated]: [&mut Vec<i16>; 2]) -> Result<(Self, usize, usize), ParquetError> {
                match reader {
                    $(ColumnReader::$reader(reader) => {
                        let mut values = Vec::new();
                        let (rows, _, levels) = reader.read_records(rows, Some(defined), Some(repeated), &mut values)?;
                        Ok((Self::$variant(values), rows, levels))
                    })+
                }
            }

            /// Writes the values in some ranges, which go with these levels.
            pub(super) fn write(&self, ranges: &[Range<usize>], [defined, repeated]: [Option<&[i16]>; 2], writer: &mut ColumnWriter) -> Result<usize, ParquetError> {
                match (self, writer) {
                    $((Self::$variant(values), ColumnWriter::$writer(writer)) => {
                        let some: Vec<_> = ranges.iter().flat_map(|it| &values[it.clone()]).cloned().collect();
                        writer.write_batch(&some, defined, repeated)
                    })+
                    _ => unreachable!("a column is copied to its own type"),
                }
            }
        }
    };
}
physical_types! {
    Bools(bool) BoolColumnReader BoolColumnWriter,
    Ints(i32) Int32ColumnReader Int32ColumnWriter,
    Longs(i64) Int64ColumnReader Int64ColumnWriter,
    Moments(Int96) Int96ColumnReader Int96ColumnWriter,
    Floats(f32) FloatColumnReader FloatColumnWriter,
    Doubles(f64) DoubleColumnReader DoubleColumnWriter,
    Bytes(ByteArray) ByteArrayColumnReader ByteArrayColumnWriter,
    Fixed(FixedLenByteArray) FixedLenByteArrayColumnReader FixedLenByteArrayColumnWriter
}

/// Some rows of a leaf. Parquet's levels say which values are null, and where a list starts.
pub(super) struct Run {
    pub values: Values,
    pub defined: Vec<i16>,
    pub repeated: Vec<i16>,
    /// Each row's levels, and its values. It has fewer of those if any is null.
    pub rows: Vec<[Range<usize>; 2]>,
}

pub(super) struct Leaf<'a> {
    reader: ColumnReader,
    path: &'a Path,
    /// The level of a value that is not null.
    present: i16,
}

impl<'a> Leaf<'a> {
    /// `leaf` counts as the table does, and not as the group's own file.
    pub fn new(group: &Group<'a>, leaf: usize) -> Result<Self> {
        let leaf = group.leaves[leaf];
        let reader = guarded(group.path, || group.reader.get_column_reader(leaf))?;
        let present = group.reader.metadata().schema_descr().column(leaf).max_def_level();
        Ok(Self { reader, path: group.path, present })
    }

    /// Reads so many rows.
    pub fn next(&mut self, count: usize) -> Result<Run> {
        let (mut defined, mut repeated) = (Vec::new(), Vec::new());
        let (values, _, levels) = guarded(self.path, || {
            Values::read(&mut self.reader, count, [&mut defined, &mut repeated])
        })?;
        let (mut rows, mut start, mut first) = (Vec::with_capacity(count), 0, 0);
        while start < levels {
            let rest = repeated.get(start + 1..).unwrap_or_default();
            let end = start + 1 + rest.iter().position(|&level| level == 0).unwrap_or(rest.len());
            let own = defined.get(start..end);
            let present =
                own.map_or(end - start, |own| own.iter().filter(|&&it| it == self.present).count());
            rows.push([start..end, first..first + present]);
            (start, first) = (end, first + present);
        }
        if rows.len() != count {
            refuse!(self.path, "it is damaged: a column has fewer rows than the table");
        }
        Ok(Run { values, defined, repeated, rows })
    }
}

impl Group<'_> {
    /// Its rows, `most` at a time: the first one's number in the file, and their count.
    pub(super) fn batches(&self, most: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows).step_by(most).map(move |at| (self.first + at, most.min(self.rows - at)))
    }
}
