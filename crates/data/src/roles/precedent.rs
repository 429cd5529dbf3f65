//! Finds a run's features in a new table.

use std::collections::HashSet;

use super::embedding::Candidate;
use super::measurements;
use super::named::Named;
use super::pattern::{matching, numbered};
use crate::table::Table;
use crate::text::quoted;
use crate::{Feature, Reader, Result, refuse};

/// The columns for the `wanted` features, by their names. Where the run or the table has no names,
/// it gives columns without them, which are matched by their order later. The user may have `given` those.
pub(super) fn as_in_run(
    table: &mut Table,
    reader: &Reader,
    named: &Named,
    wanted: &[Feature],
    given: Option<Vec<usize>>,
    vectors: &[Candidate],
) -> Result<Vec<(usize, Feature)>> {
    let offered: Option<HashSet<_>> = given.as_ref().map(|it| it.iter().copied().collect());
    let find = |it: &Feature| {
        table.find(&it.name).filter(|column| {
            !it.name.is_empty() && offered.as_ref().is_none_or(|all| all.contains(column))
        })
    };
    let places: Vec<_> = wanted.iter().map(find).collect();
    let has_no_names = table.names.is_empty()
        || vectors.iter().any(|it| {
            it.width == wanted.len()
                && (it.is_list
                    || numbered(table.name(it.columns[0])).is_some_and(|it| it.0.is_empty()))
        });
    if Feature::are_named(wanted)
        && (places.iter().any(Option::is_some) || !(has_no_names || given.is_some()))
    {
        let missing: Vec<_> =
            wanted.iter().zip(&places).filter(|it| it.1.is_none()).map(|it| &it.0.name).collect();
        if !missing.is_empty() {
            let noun = if missing.len() == 1 { "column" } else { "columns" };
            refuse!(
                &table.path,
                "it lacks the {noun} {}, which the run was made with",
                quoted(missing.iter())
            );
        }
        return Ok(places.into_iter().flatten().zip(wanted.iter().cloned()).collect());
    }

    let columns = match given.or_else(|| by_run_s_pattern(table, reader)) {
        Some(columns) => columns,
        None => unnamed(table, named, wanted.len(), vectors)?,
    };
    // The measures are needed to read the cells.
    let mut by_place = wanted.to_vec();
    by_place.sort_by_key(|it| it.place);
    let feature = |place| Feature {
        place,
        name: String::new(),
        measure: by_place.get(place).map(|it: &Feature| it.measure).unwrap_or_default(),
    };
    Ok(columns.into_iter().enumerate().map(|(place, column)| (column, feature(place))).collect())
}

/// A run that has a pattern but no names took the columns as its reader listed them, and the keys of
/// JSON in alphabetical order.
fn by_run_s_pattern(table: &Table, reader: &Reader) -> Option<Vec<usize>> {
    let pattern = reader.precedent.as_ref()?.columns.embedding.as_ref()?;
    let mut listed: Vec<_> = (0..table.width).collect();
    if table.is_json {
        listed.sort_by_key(|&column| table.name(column));
    }
    matching(table, pattern, &listed, "embedding").ok()
}

/// The columns that stand for an array of this `width`.
fn unnamed(
    table: &mut Table,
    named: &Named,
    width: usize,
    vectors: &[Candidate],
) -> Result<Vec<usize>> {
    let fitting: Vec<_> = vectors.iter().filter(|it| it.width == width).collect();
    if let Some(Candidate { columns, .. }) = Candidate::one_of(table, fitting)? {
        let numbers: Vec<_> =
            columns.iter().filter_map(|&it| Some(numbered(table.name(it))?.1)).collect();
        if numbers.is_sorted() {
            return Ok(columns.clone());
        }
        let cause = format!(
            "the run knows no names for its columns, and these could go by their numbers or in the table's order, which is that of the {}; list them in the run's order",
            table.titles(columns)
        );
        return Err(table.doubt(&["embedding"], cause));
    }
    table.complete(&[])?;
    let numbers: Vec<_> = named.free().filter(|&it| table.kinds[it].is_number()).collect();
    let measured = measurements::candidates(table, named, &HashSet::new());
    let widest = vectors.iter().max_by_key(|it| it.width).map(|it| it.columns.clone());
    // One of another width is refused later, with both widths.
    let found = [numbers, measured].into_iter().find(|it| it.len() == width).or(widest);
    found.ok_or_else(|| {
        table.doubt(
            &["embedding"],
            format!("the run takes {width} numbers for each item, which it does not plainly have"),
        )
    })
}
