//! One of a run's own tables, which a user may have saved again from a spreadsheet.

use std::path::Path;

use super::Table;
use super::header::Clues;
use crate::{Column, Result};

/// The columns of a table by their names, as text. Its header has the name `key`.
pub fn read_columns(path: &Path, key: &str) -> Result<Vec<(String, Column)>> {
    let table =
        Table::read(path, Clues { is_key: &|_| false, names: &[key], may_hold_texts: false })?;
    if table.len() > 0 {
        table
            .find(key)
            .ok_or_else(|| crate::Error::file(path, format!("it has no column {key:?}")))?;
    }
    Ok((0..table.width).map(|at| (table.name(at).into(), table.cells(at).collect())).collect())
}
