//! The column of labels.

use std::collections::HashSet;

use super::id::FEWEST_ROWS;
use super::named::Named;
use super::source::Source;
use crate::table::{Kind, Table};
use crate::{Numbering, Reader, Result, Role};

/// The labels of an input, whose items and ids are in the `used` columns.
pub(super) fn choose(
    table: &Table,
    reader: &Reader,
    named: &Named,
    content: &Source,
    used: &[usize],
) -> Result<Option<usize>> {
    let doubt = |column, cause| {
        Err(table.doubt(&["label"], format!("its {} {cause}", table.title(column))))
    };
    match named.label {
        _ if reader.skips_labels => return Ok(None),
        Some(column) if used.contains(&column) && named.is_label_given => {
            return doubt(column, "holds the items themselves");
        }
        Some(column)
            if named.is_label_given
                || reader.precedent.is_some()
                || !is_mostly_distinct(table, column, 0.9) =>
        {
            return Ok(Some(column));
        }
        Some(column) => {
            return doubt(
                column,
                "would give nearly every item a class of its own; the name none stands for no labels",
            );
        }
        // Among measurements, a category is one more of them.
        None if named.is_label_given || matches!(content, Source::Measurements(_)) => {
            return Ok(None);
        }
        None => {}
    }
    let used: HashSet<_> = used.iter().chain(table.paths().as_ref()).copied().collect();
    let mut left: Vec<_> = named.free().filter(|it| !used.contains(it)).collect();
    left.retain(|&it| !table.is_named_as_index(it) && could_be_classes(table, it));
    match &reader.precedent {
        // New items often have no labels.
        Some(precedent) => {
            let knows = |&column: &usize| {
                let known = Numbering::among(&table.cells(column).collect(), &precedent.classes);
                2 * known.labelled().len() > table.cells(column).filter(|it| !it.is_empty()).count()
            };
            left.retain(knows);
            Ok(left.first().copied().filter(|_| left.len() == 1))
        }
        None => only_one(table, left, Role::Label),
    }
}

/// In a file of labels: the column of this `name`, one that is named for the role, or else the only
/// one beside the `keys`.
pub(crate) fn in_file(
    table: &Table,
    role: Role,
    name: Option<&str>,
    keys: &[usize],
) -> Result<Option<usize>> {
    if let Some(name) = name {
        return table.called(name, role.field()).map(Some);
    } else if let Some(column) = table.named(role.names()) {
        return Ok(Some(column));
    }
    let keys = [keys, table.paths().as_slice()].concat();
    let is_readable = |&it: &usize| {
        !table.is_bulky(it) || (role == Role::Prediction && table.kinds[it] != Kind::Bytes)
    };
    let mut left: Vec<_> =
        (0..table.width).filter(|it| !keys.contains(it)).filter(is_readable).collect();
    if !keys.is_empty() {
        left.retain(|&column| !table.is_named_as_index(column));
    }
    if role == Role::Label {
        left.retain(|&column| !is_mostly_distinct(table, column, 0.9) || table.width == 1);
    }
    if left.len() > 1 {
        left.retain(|&it| {
            !table.is_named_as_index(it) && !table.counts_rows(it) && table.kinds[it] != Kind::Blank
        });
    }
    only_one(table, left, role)
}

fn only_one(table: &Table, mut left: Vec<usize>, role: Role) -> Result<Option<usize>> {
    if left.len() <= 1 {
        return Ok(left.pop());
    }
    let (count, name) = (left.len(), role.field());
    let cause = format!("{count} columns could hold the labels, of which none is named {name:?}");
    Err(table.doubt(&[name], cause))
}

fn could_be_classes(table: &Table, column: usize) -> bool {
    matches!(table.kinds[column], Kind::Texts | Kind::Integers)
        && !is_mostly_distinct(table, column, 0.5)
}

/// Whether a column has more different values than this share of its cells that are not blank.
pub(super) fn is_mostly_distinct(table: &Table, column: usize, share: f64) -> bool {
    let filled = || table.cells(column).filter(|cell| !cell.is_empty());
    let count = filled().count();
    count >= FEWEST_ROWS && filled().collect::<HashSet<_>>().len() as f64 > share * count as f64
}
