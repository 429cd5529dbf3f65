//! The user's own columns as a few values each, by which sub-classes can be compared.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::contents::Column;

const MAX_COLUMNS: usize = 24;
const MAX_VALUES: usize = 99;
/// Numbers with more values than this are cut into thirds.
const FEW: usize = 12;
const CHARACTERS: usize = 60;

/// Those whose values repeat, or are numbers that do not just count the rows.
pub(super) fn telling(columns: Vec<(String, gsmax_data::Column)>) -> Vec<Column> {
    let coded = |(name, cells): (String, gsmax_data::Column)| {
        let values = categories(&name, cells.iter(), MAX_VALUES)?;
        if values.values.len() > FEW
            && let Some(thirds) = thirds(&name, &cells)
        {
            return Some(thirds);
        }
        let covered = values.codes.iter().filter(|&&code| code > 0).count();
        (covered >= 4 * values.values.len() && (values.values.len() > 1 || covered < cells.len()))
            .then_some(values)
    };
    columns.into_iter().filter_map(coded).take(MAX_COLUMNS).collect()
}

/// The `most` commonest values, unless all cells are blank.
pub(super) fn categories<'a>(
    name: &str,
    cells: impl Iterator<Item = &'a str> + Clone,
    most: usize,
) -> Option<Column> {
    let mut counts = HashMap::<_, usize>::new();
    cells
        .clone()
        .filter(|cell| !cell.is_empty())
        .for_each(|cell| *counts.entry(cell).or_default() += 1);
    let mut values: Vec<_> = counts.keys().copied().collect();
    values.sort_by_key(|it| (Reverse(counts[it]), *it));
    values.truncate(most);
    let codes: HashMap<_, _> = values.iter().copied().zip(1..=u16::MAX).collect();
    (!values.is_empty()).then(|| Column {
        name: name.into(),
        values: values.iter().map(|it| it.chars().take(CHARACTERS).collect()).collect(),
        codes: cells.map(|cell| codes.get(cell).copied().unwrap_or(0)).collect(),
    })
}

fn thirds(name: &str, cells: &gsmax_data::Column) -> Option<Column> {
    let number = |cell: &str| cell.trim().parse::<f64>().ok().filter(|it| it.is_finite());
    let mut sorted: Vec<_> = cells.iter().filter_map(|cell| Some((number(cell)?, cell))).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_index = sorted.windows(2).all(|pair| pair[1].0 - pair[0].0 == 1.0);
    if is_index || 10 * sorted.len() < 9 * cells.iter().filter(|it| !it.is_empty()).count() {
        return None;
    }
    let [(low, from), (high, to)] = [1, 2].map(|third| sorted[third * sorted.len() / 3]);
    let [from, to] = [(low, from), (high, to)].map(|(it, text)| {
        if text.len() > 8 && it.abs() > 0.1 { format!("{it:.3}") } else { text.into() }
    });
    let code = |it: f64| 1 + u16::from(it >= low) + u16::from(it > high);
    Some(Column {
        name: name.into(),
        values: vec![format!("under {from}"), format!("{from} to {to}"), format!("over {to}")],
        codes: cells.iter().map(|cell| number(cell).map_or(0, code)).collect(),
    })
}
