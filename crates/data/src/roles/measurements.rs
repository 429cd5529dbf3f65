//! The columns that are measurements.

use std::collections::{HashMap, HashSet};

use super::id::{is_like_ids, is_named_as_code};
use super::label::is_mostly_distinct;
use super::named::Named;
use super::pattern::features;
use crate::table::{JUDGED, Kind, Table};
use crate::{Feature, Measure, Result, refuse};

/// A column with no more values than this, of which some are no numbers, is a category: 1, 2, 3 and 4+.
const FEW: usize = 12;

/// The columns with no other role that say something about the items, but for those `left`.
pub(super) fn candidates(table: &Table, named: &Named, left: &HashSet<&usize>) -> Vec<usize> {
    let measures = |&column: &usize| {
        let is_id = table.is_named_as_index(column) || is_like_ids(table, column);
        let has_form = match table.kinds[column] {
            Kind::Integers if !is_named_as_code(table, column) => true,
            Kind::Reals | Kind::Dates => true,
            Kind::Integers | Kind::Texts => {
                !is_mostly_distinct(table, column, 0.5) && table.distinct(column) < table.len()
            }
            Kind::Blank | Kind::Vectors(_) | Kind::Bytes => false,
        };
        has_form
            && !is_id
            && varies(table, column)
            && !named.label.is_some_and(|it| is_copy(table, column, it))
    };
    named
        .free()
        .filter(|&it| !table.name(it).is_empty() && !left.contains(&it))
        .filter(measures)
        .collect()
}

/// Some columns as features, each with what it measures.
pub(super) fn measured(table: &Table, columns: &[usize]) -> Result<Vec<(usize, Feature)>> {
    let mut features = features(table, columns)?;
    for (column, feature) in &mut features {
        let is_graded = || {
            let mut seen = HashSet::new();
            table.cells(*column).all(|cell| !seen.insert(cell) || seen.len() <= FEW)
                && table.len() > 2 * seen.len()
                && table.numbers(*column, table.decimal_mark()).is_err()
        };
        feature.measure = match table.kinds[*column] {
            Kind::Integers if is_named_as_code(table, *column) => Measure::Category,
            Kind::Integers | Kind::Reals if is_graded() => Measure::Category,
            Kind::Integers | Kind::Reals | Kind::Blank => Measure::Number,
            Kind::Dates => Measure::Date,
            Kind::Texts if !is_mostly_distinct(table, *column, 0.9) => Measure::Category,
            _ => refuse!(
                &table.path,
                "its {} holds neither numbers, dates nor categories that repeat",
                table.title(*column)
            ),
        };
    }
    Ok(features)
}

fn varies(table: &Table, column: usize) -> bool {
    let mut cells = table.cells(column).filter(|cell| !cell.is_empty());
    cells.next().is_some_and(|first| cells.any(|cell| cell != first))
}

/// Whether two columns part the rows alike, as a class's name and its number do.
fn is_copy(table: &Table, column: usize, other: usize) -> bool {
    let (mut forth, mut back) = (HashMap::new(), HashMap::new());
    let mut pairs = table
        .cells(column)
        .zip(table.cells(other))
        .filter(|(_, it)| !it.is_empty())
        .take(50 * JUDGED);
    pairs.all(|(one, other)| {
        *forth.entry(one).or_insert(other) == other && *back.entry(other).or_insert(one) == one
    }) && (2..table.len() / 2).contains(&forth.len())
}
