//! Pictures whose bytes lie in a Parquet table.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use super::Shards;
use super::runs::{Leaf, Values};
use crate::{Error, Result};

const BATCH: usize = 64;

/// Each row's bytes, in a file without a name. Parquet cannot be read in any order.
#[derive(Debug)]
pub(crate) struct Blobs {
    file: Mutex<File>,
    /// Where each starts, and then the end.
    bounds: Vec<u64>,
}

impl PartialEq for Blobs {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Blobs {
    pub fn of(shards: &Shards, leaf: usize) -> Result<Self> {
        let failed = |error| {
            Error::file(
                &std::env::temp_dir(),
                format!("the table's pictures cannot be kept here: {error}"),
            )
        };
        let (mut file, mut bounds) = (tempfile::tempfile().map_err(failed)?, vec![0]);
        shards.each_group(&mut |group| {
            let mut reader = Leaf::new(&group, leaf)?;
            for (_, count) in group.batches(BATCH) {
                let run = reader.next(count)?;
                let Values::Bytes(all) = &run.values else { unreachable!("the leaf is binary") };
                for [_, values] in &run.rows {
                    let bytes = all[values.clone()].first().map_or(&[][..], |it| it.data());
                    file.write_all(bytes).map_err(failed)?;
                    bounds.push(bounds[bounds.len() - 1] + bytes.len() as u64);
                }
            }
            Ok(true)
        })?;
        Ok(Self { file: file.into(), bounds })
    }

    pub fn has(&self, row: usize) -> bool {
        self.bounds[row] < self.bounds[row + 1]
    }

    /// `None` for a row that has only a path.
    pub fn get(&self, row: usize) -> Option<io::Result<Vec<u8>>> {
        let (start, end) = (self.bounds[row], self.bounds[row + 1]);
        let (mut file, mut bytes) = (
            self.file.lock().unwrap_or_else(PoisonError::into_inner),
            vec![0; (end - start) as usize],
        );
        self.has(row).then(|| {
            file.seek(SeekFrom::Start(start))
                .and_then(|_| file.read_exact(&mut bytes))
                .map(|()| bytes)
        })
    }
}
