//! The ways in which a table's rows could belong to the items. Where there are two, the join goes
//! ahead only if both give the same labels.

use std::collections::HashSet;

use super::index::{Index, whole_number};
use crate::table::Table;
use crate::table::header::{STATED_KEYS, is_label_name};
use crate::text::number;
use crate::{Column, Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    /// The rows are in the items' order.
    Row,
    /// This column names files, or holds ids.
    Name(usize),
    /// This column holds the texts themselves.
    Text(usize),
    /// This column holds the numbers of rows, of which the first has that number.
    Number(usize, u64),
}

impl Reading {
    pub fn key(self) -> Option<usize> {
        match self {
            Self::Row => None,
            Self::Name(key) | Self::Text(key) | Self::Number(key, _) => Some(key),
        }
    }
}

/// For items with these `ids`, the key is the column that names most of them.
pub(super) fn of_names(table: &Table, ids: &Column, index: &Index) -> Result<Vec<Reading>> {
    if let Some(key) = table.named(&STATED_KEYS) {
        return Ok(vec![Reading::Name(key)]);
    }
    let named = |column| {
        // Row numbers fit `cat/1.png` and `dog/1.png` alike, and mean neither.
        let are_rows = is_row_numbers(table, column);
        let found = table.cells(column).map(|cell| index.find(cell));
        let found = found.filter(|items| !are_rows || index.rivals(items).is_none());
        found.flatten().collect::<HashSet<_>>().len()
    };
    let mut keys: Vec<_> = candidates(table).map(|column| (column, named(column))).collect();
    // A column of ages or sizes will name a few numbered pictures by chance.
    let needed =
        |column| if table.has_pictures(column) { 0 } else { table.len().min(ids.len()) / 2 };
    keys.retain(|&(column, named)| named > needed(column));
    let rank = |&(column, named): &(usize, usize)| {
        (table.has_pictures(column), !table.is_unnamed_index(column), named)
    };
    let Some(best) = keys.iter().map(rank).max() else {
        return match candidates(table).find(|&it| table.has_pictures(it) || is_like_ids(table, it))
        {
            Some(key) => Err(unmatched(table, key, ids, |cell| index.find(cell).is_empty())),
            None => Ok(vec![Reading::Row]),
        };
    };
    keys.retain(|key| rank(key) == best);
    let (key, named) = keys[0];
    let could_be_rows =
        table.is_unnamed_index(key) || (table.counts_rows(key) && named < ids.len());
    let by_name = keys.iter().map(|&(key, _)| Reading::Name(key));
    Ok(by_name.chain(could_be_rows.then_some(Reading::Row)).collect())
}

/// The column that repeats most of these `texts`, if there is one, and how it joins.
pub(super) fn of_texts(table: &Table, texts: &Column) -> Option<(usize, Reading)> {
    // In the same order, texts that are equal may still have different labels.
    if let Some(column) = candidates(table).find(|&it| table.cells(it).eq(texts.iter())) {
        return Some((column, Reading::Row));
    }
    let known: HashSet<_> = texts.iter().filter(|text| !text.is_empty()).collect();
    let repeated = |column| table.cells(column).filter(|cell| known.contains(cell)).count();
    let column = candidates(table).find(|&it| repeated(it) > table.len().min(texts.len()) / 2)?;
    Some((column, Reading::Text(column)))
}

/// Whether a table's key holds row numbers from 0, which are not all ids of the items.
pub(super) fn counts_items(table: &Table, items: usize, index: &Index) -> bool {
    table.named(&STATED_KEYS).is_some_and(|key| {
        let is_row = |cell| whole_number(cell).is_some_and(|row| row < items as u64);
        table.cells(key).all(is_row) && table.cells(key).any(|cell| index.find(cell).is_empty())
    })
}

/// Where the items have only row numbers for ids, a column of paths or names says nothing of them.
pub(super) fn of_rows(table: &Table, items: usize) -> Vec<Reading> {
    let numbers = |column| table.cells(column).map(whole_number).collect::<Option<Vec<_>>>();
    if let Some(key) = table.named(&STATED_KEYS).filter(|&key| numbers(key).is_some()) {
        return vec![Reading::Number(key, 0)];
    }
    let shuffle = |column| {
        let mut numbers = numbers(column).filter(|it| it.len() == items && !it.is_sorted())?;
        numbers.sort_unstable();
        let first = numbers[0];
        let is_whole = first <= 1 && numbers.into_iter().eq(first..first + items as u64);
        (is_whole && is_like_ids(table, column)).then_some(Reading::Number(column, first))
    };
    candidates(table).find_map(shuffle).into_iter().chain([Reading::Row]).collect()
}

/// The error for a key that names no item, with one of its cells that `is_stray`.
pub(super) fn unmatched(
    table: &Table,
    key: usize,
    ids: &Column,
    is_stray: impl Fn(&str) -> bool,
) -> Error {
    Error::Unmatched {
        path: table.path.clone(),
        column: table.title(key),
        key: table.cells(key).find(|cell| is_stray(cell)).unwrap_or_default().into(),
        item: ids.cell(0).into(),
    }
}

/// The columns that leave another for the labels.
fn candidates(table: &Table) -> impl Iterator<Item = usize> {
    (0..table.width).filter(|&column| {
        let is_labels = table.names.get(column).is_some_and(|name| is_label_name(name));
        !is_labels && (0..table.width).any(|it| it != column && !table.is_unnamed_index(it))
    })
}

fn is_row_numbers(table: &Table, column: usize) -> bool {
    table.is_unnamed_index(column) || (table.counts_rows(column) && !table.is_named_as_id(column))
}

/// Whether a column is meant to tell the items apart: by its name, or as the labels' one companion.
fn is_like_ids(table: &Table, column: usize) -> bool {
    if is_row_numbers(table, column) {
        false
    } else if table.is_named_as_id(column) || table.is_named_as_index(column) {
        2 * table.distinct(column) > table.len()
    } else {
        let is_measure = |cell| number(cell).is_some_and(|it| it.fract() != 0.0);
        (0..table.width).filter(|&it| !is_row_numbers(table, it)).count() == 2
            && !table.cells(column).any(is_measure)
            && table.distinct(column) == table.len()
    }
}
