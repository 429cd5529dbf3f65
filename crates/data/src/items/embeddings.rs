//! Which of a table's columns are its embeddings.

use super::Columns;
use crate::Result;
use crate::table::header::is_label_name;
use crate::table::{JUDGED, Table};
use crate::text::plain;

/// Beside texts or pictures, fewer numbers than this are more likely scores or a box.
const FEWEST: usize = 8;
const NAMES: [&str; 7] = ["embedding", "embeddings", "vector", "vectors", "features", "emb", "x"];

/// Those that are named, or else those that are plainly embeddings, if any are. `is_alone` says
/// that the table has no texts or pictures.
pub(super) fn find(table: &Table, named: &Columns, is_alone: bool) -> Result<Option<Vec<usize>>> {
    if let Some(name) = &named.embedding {
        return called(table, name).map(Some);
    } else if named.text.is_some() || named.path.is_some() || (named.prefers_content && !is_alone) {
        return Ok(None);
    }
    let is_free = |&column: &usize| {
        let name = table.names.get(column);
        name.is_some_and(|name| !is_label_name(name) && !named.names().contains(&name.as_str()))
            && !table.is_named_as_index(column)
    };
    let (lists, numbers): (Vec<_>, Vec<_>) = (0..table.width)
        .filter(|column| is_free(column) && table.numbers_in(*column).is_some())
        .partition(|&column| is_list(table, column));
    let lists = lists.into_iter().map(|column| vec![column]);
    let runs = numbers
        .chunk_by(|&one, &next| next == one + 1 && follows(&table.names[one], &table.names[next]));
    let mut found: Vec<_> = lists.chain(runs.filter(|run| run.len() > 1).map(Vec::from)).collect();

    let width =
        |columns: &[usize]| columns.iter().filter_map(|&it| table.numbers_in(it)).sum::<usize>();
    // Token ids are whole numbers.
    let has_fractions = |columns: &[usize]| {
        let is_fraction =
            |cell: &str| cell.contains('.') || (columns.len() > 1 && cell.contains(','));
        columns.iter().any(|&it| table.cells(it).take(JUDGED).any(is_fraction))
    };
    let is_named = |columns: &[usize]| NAMES.contains(&&*plain(&table.names[columns[0]]));
    let is_plain = |columns: &Vec<usize>| width(columns) >= FEWEST && has_fractions(columns);
    if !is_alone || found.iter().any(is_plain) {
        found.retain(is_plain);
    }
    if found.len() > 1 && found.iter().filter(|it| is_named(it)).count() == 1 {
        found.retain(|it| is_named(it));
    }
    match found.len() {
        0 if is_alone && numbers.len() > 1 => {
            Err(table
                .doubt("embedding", "its columns of numbers are not plainly one embedding".into()))
        }
        0 | 1 => Ok(found.pop()),
        count => Err(table.doubt("embedding", format!("it has {count} embeddings"))),
    }
}

fn is_list(table: &Table, column: usize) -> bool {
    table.cells(column).take(JUDGED).any(|cell| cell.starts_with(['[', '{', '(']))
}

/// Whether two names differ only in a number at their ends, which rises by one.
fn follows(one: &str, next: &str) -> bool {
    let parts = |name: &str| {
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        Some((stem.to_owned(), name[stem.len()..].parse::<u32>().ok()?))
    };
    parts(one)
        .zip(parts(next))
        .is_some_and(|(one, next)| one.0 == next.0 && one.1.checked_add(1) == Some(next.1))
}

/// A column's name, a range `FIRST:LAST`, a start of names with `*`, or several such with commas.
fn called(table: &Table, name: &str) -> Result<Vec<usize>> {
    let one = |name: &str| table.called(name.trim(), "embedding");
    if table.names.iter().any(|own| own == name) {
        return Ok(vec![one(name)?]);
    }
    let mut columns = Vec::new();
    for part in name.split(',') {
        let before = columns.len();
        match (part.trim().strip_suffix('*'), part.split_once(':')) {
            (Some(start), _) => columns
                .extend((0..table.names.len()).filter(|&it| table.names[it].starts_with(start))),
            (_, Some((first, last))) => columns.extend(one(first)?..=one(last)?),
            _ => columns.push(one(part)?),
        }
        if columns.len() == before {
            return Err(table.doubt("embedding", format!("it has no columns {part:?}")));
        }
    }
    Ok(columns)
}
