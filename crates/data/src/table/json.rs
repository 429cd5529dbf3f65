//! Tables as JSON Lines, or as one JSON list of rows.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Deserializer, Value};

use super::grid::Grid;
use crate::{Error, MAX_ITEMS, Result};

pub(super) fn is_json(path: &Path, text: &str) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_object =
        text.trim_start().strip_prefix('{').is_some_and(|it| it.trim_start().starts_with('"'));
    is_object || ["jsonl", "ndjson", "json"].iter().any(|known| extension == *known)
}

/// The rows, and the names of their columns if they are objects.
pub(super) fn read(path: &Path, text: &str) -> Result<(Grid, Vec<String>)> {
    if text.lines().filter(|line| line.starts_with('{')).count() > MAX_ITEMS {
        return Err(Error::TooManyItems(path.into()));
    }
    let (mut grid, mut columns) = (Grid::default(), HashMap::new());
    let mut add = |row: Value| {
        let mut cells = Vec::new();
        match row {
            Value::Object(fields) => fields.into_iter().for_each(|(name, value)| {
                let next = columns.len();
                let column = *columns.entry(name).or_insert(next);
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = cell(value);
            }),
            Value::Array(values) => cells.extend(values.into_iter().map(cell)),
            value => cells.push(cell(value)),
        }
        grid.push(grid.len() + 1, cells.iter().map(String::as_str));
        if grid.len() > MAX_ITEMS { Err(Error::TooManyItems(path.into())) } else { Ok(()) }
    };
    let mut values = Deserializer::from_str(text).into_iter().enumerate().peekable();
    while let Some((at, value)) = values.next() {
        match value.map_err(|error| Error::file(path, format!("it is not valid JSON: {error}")))? {
            Value::Array(rows) if at == 0 && values.peek().is_none() => {
                rows.into_iter().try_for_each(&mut add)?;
            }
            Value::Object(fields)
                if at == 0
                    && values.peek().is_none()
                    && fields.values().all(|it| it.is_array() || it.is_object()) =>
            {
                return Err(Error::file(
                    path,
                    "it is laid out by columns; save an object for each row, as pandas does with orient=\"records\"",
                ));
            }
            row => add(row)?,
        }
    }
    let mut names = vec![String::new(); columns.len()];
    columns.into_iter().for_each(|(name, column)| names[column] = name);
    Ok((grid, names))
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}
