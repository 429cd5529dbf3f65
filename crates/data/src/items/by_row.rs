//! Labels that stand in the items' order. The number of items settles what a heading is.

use crate::Column;
use crate::table::Table;
use crate::table::header::{HEADER_WITHIN, is_column_name};
use crate::text::number;

/// The `given` cells of a table, and any heading that was left out to make them as many as the `items`.
pub(super) fn by_row(table: &Table, given: &Column, items: usize) -> (Column, Option<String>) {
    let mut cells: Vec<_> = given.iter().collect();
    let mut heading = None;
    if cells.len() < items && table.width == 1 && table.names.len() <= 1 {
        cells = filled(table, cells, items);
    } else if table.names.is_empty() && cells.len() > items {
        let (above, labels) = cells.split_at(cells.len() - items);
        if is_heading(above, labels) {
            heading = cells.drain(..above.len()).next_back().map(Into::into);
        }
    }
    (cells.into_iter().collect(), heading)
}

/// The cells of a single column that is too short, with what else the file has to offer.
fn filled<'a>(table: &'a Table, cells: Vec<&'a str>, items: usize) -> Vec<&'a str> {
    // The header was a label after all, such as "class".
    if let Some(first) = table.names.first().filter(|name| cells.contains(&name.as_str())) {
        return [&[first.as_str()], &cells[..]].concat();
    }
    // Blank lines stand for missing labels, if that is what makes the count come right.
    let place = |row| table.line(row) - table.first_line();
    if cells.len().checked_sub(1).is_none_or(|last| place(last) + 1 != items) {
        return cells;
    }
    let mut spaced = vec![""; items];
    cells.into_iter().enumerate().for_each(|(row, cell)| spaced[place(row)] = cell);
    spaced
}

/// Whether the cells `above` the labels are a column's name, with or without a title over it.
fn is_heading(above: &[&str], labels: &[&str]) -> bool {
    let Some((&name, title)) = above.split_last() else { return false };
    let is_apart = |cell: &&str| number(cell).is_none() && !labels.contains(cell);
    // pandas heads a column that has no name with 0.
    let is_known = name == "0" || (is_column_name(name) && is_apart(&name));
    let is_name = is_known || (title.len() <= 1 && is_apart(&name));
    is_name && title.len() < HEADER_WITHIN && title.iter().all(is_apart)
}
