//! Tables as JSON Lines, or as one JSON list of rows.

use std::borrow::Cow;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::grid::{Grid, MAX_MEBIBYTES};
use crate::files::format_extension;
use crate::{Error, MAX_ITEMS, Result, refuse};

/// The keys stay in the file's order.
type Object<'a> = IndexMap<String, &'a RawValue>;

pub(super) fn is_json(path: &Path, text: &str) -> bool {
    let is_object =
        text.trim_start().strip_prefix('{').is_some_and(|it| it.trim_start().starts_with('"'));
    is_object || ["jsonl", "ndjson", "json"].contains(&&*format_extension(path))
}

/// The rows, and the names of their columns if they are objects.
pub(super) fn read(path: &Path, text: &str) -> Result<(Grid, Vec<String>)> {
    if text.lines().filter(|line| line.starts_with('{')).count() > MAX_ITEMS {
        return Err(Error::TooManyItems(path.into()));
    }
    let invalid = |error| invalid(path, text, &error);
    let rows = Deserializer::from_str(text).into_iter().take(MAX_ITEMS + 1);
    let mut rows: Vec<&RawValue> = rows.collect::<Result<_, _>>().map_err(invalid)?;
    if let [only] = rows[..] {
        let is_nested = |value: &&RawValue| value.get().starts_with(['[', '{']);
        if only.get().starts_with('[') {
            rows = serde_json::from_str(only.get()).map_err(invalid)?;
        } else if serde_json::from_str::<Object>(only.get())
            .is_ok_and(|it| it.values().all(is_nested))
        {
            refuse!(
                path,
                "it is laid out by columns; save an object for each row, as pandas does with orient=\"records\""
            );
        }
    }
    if rows.len() > MAX_ITEMS {
        return Err(Error::TooManyItems(path.into()));
    }
    let (mut grid, mut names) = (Grid::default(), IndexSet::new());
    for row in rows {
        let cells = cells(row, &mut names).map_err(invalid)?;
        grid.push(grid.len() + 1, cells.iter().map(|it| &**it));
        // Each row is as wide as all the keys so far.
        if grid.copied_bytes() as u64 > MAX_MEBIBYTES << 20 {
            refuse!(path, "its cells are over the limit of {MAX_MEBIBYTES} MiB");
        }
    }
    Ok((grid, names.into_iter().collect()))
}

fn invalid(path: &Path, text: &str, error: &serde_json::Error) -> Error {
    let line = text.lines().nth(error.line().saturating_sub(1));
    let rest = line.and_then(|it| it.get(error.column().saturating_sub(1)..)).unwrap_or_default();
    // Python's `json` writes these.
    let hint = match ["NaN", "Infinity"].into_iter().find(|&word| rest.starts_with(word)) {
        Some(word) => format!("; JSON has no {word}, so write null"),
        None => String::new(),
    };
    Error::file(path, format!("it is not valid JSON: {error}{hint}"))
}

/// A row's cells in the order of `names`, to which its new keys are added.
fn cells<'a>(
    row: &'a RawValue,
    names: &mut IndexSet<String>,
) -> serde_json::Result<Vec<Cow<'a, str>>> {
    if row.get().starts_with('[') {
        return serde_json::from_str::<Vec<_>>(row.get())?.into_iter().map(cell).collect();
    } else if !row.get().starts_with('{') {
        return Ok(vec![cell(row)?]);
    }
    let mut cells = Vec::new();
    for (name, value) in serde_json::from_str::<Object>(row.get())? {
        let (column, _) = names.insert_full(name);
        cells.resize(cells.len().max(column + 1), Cow::default());
        cells[column] = cell(value)?;
    }
    Ok(cells)
}

fn cell(value: &RawValue) -> serde_json::Result<Cow<'_, str>> {
    Ok(match value.get() {
        "null" => Cow::default(),
        text if text.starts_with('"') => serde_json::from_str::<String>(text)?.into(),
        other => other.into(),
    })
}
