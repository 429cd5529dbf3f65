//! Numbers in a table's cells, as embeddings.

use std::path::Path;

use super::notation::is_gap;
use crate::{Result, refuse};

/// As `f32`s they take 16 GiB.
pub(crate) const MAX_VALUES: usize = 1 << 32;
pub(crate) const MAX_WIDTH: usize = 16_384;

/// The numbers of a list, as JSON, NumPy, DuckDB or PostgreSQL prints one, or else a lone number.
/// An error is the end of a sentence about the cell.
pub(crate) fn parse(cell: &str, numbers: &mut Vec<f32>) -> Result<(), String> {
    if let Ok(number) = cell.parse::<f64>() {
        numbers.push(number as f32);
        return Ok(());
    }
    let inner = cell.trim_matches(['[', ']', '{', '}', '(', ')', ' ']);
    // In many countries a spreadsheet writes a decimal comma.
    if inner.len() == cell.len()
        && let Ok(number) = cell.replace(',', ".").parse::<f64>()
    {
        numbers.push(number as f32);
        return Ok(());
    }
    for word in
        inner.split(|it: char| it == ',' || it.is_ascii_whitespace()).filter(|it| !it.is_empty())
    {
        // A list of NumPy's own scalars prints as `[np.float32(0.5), …]`.
        let word = word.rsplit('(').next().unwrap_or(word).trim_end_matches(')');
        match word.parse::<f64>() {
            Ok(number) => numbers.push(number as f32),
            Err(_) if word.eq_ignore_ascii_case("true") => numbers.push(1.0),
            Err(_) if word.eq_ignore_ascii_case("false") => numbers.push(0.0),
            Err(_) if is_gap(word) => numbers.push(f32::NAN),
            Err(_) if word == "..." => {
                return Err(
                    "was cut short by NumPy's printing; save it as a list, or as Parquet".into()
                );
            }
            Err(_) => {
                return Err(format!(
                    "has {:?}, which is not a number",
                    word.chars().take(40).collect::<String>()
                ));
            }
        }
    }
    Ok(())
}

/// How many numbers a cell has, if it has nothing else. One that NumPy has cut short counts too.
pub(super) fn list_width(cell: &str) -> Option<usize> {
    let mut numbers = Vec::new();
    parse(&cell.replace("...", ""), &mut numbers).ok()?;
    Some(numbers.len()).filter(|&count| count > 0)
}

/// Whether a row stands for an item that has no embedding, as `embed` writes it.
pub fn is_void(row: &[f32]) -> bool {
    row.iter().all(|it| it.is_nan())
}

/// What is wrong with a cell's numbers, of which there should be `width`.
pub(crate) fn flaw(numbers: &[f32], width: usize) -> Option<String> {
    match numbers.len() {
        0 => Some("is empty, but every item needs an embedding".into()),
        count if count != width => {
            Some(format!("has {count} numbers, but the first row has {width}"))
        }
        _ if numbers.iter().fold(true, |all, it| all & it.is_finite()) => None,
        _ if is_void(numbers) => None,
        _ => numbers
            .iter()
            .find(|it| !it.is_finite())
            .map(|it| format!("holds {it} as a 32-bit number")),
    }
}

pub(crate) fn require_size(path: &Path, rows: usize, width: usize) -> Result<()> {
    if width > MAX_WIDTH {
        refuse!(path, "a row has {width} values, but the limit is {MAX_WIDTH}");
    } else if rows.saturating_mul(width) > MAX_VALUES {
        refuse!(path, "it has {rows} rows of {width} values, but the limit is {MAX_VALUES} values");
    }
    Ok(())
}
