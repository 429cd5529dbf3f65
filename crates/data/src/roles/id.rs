//! The column that tells the items apart.

use std::collections::HashSet;

use super::named::Named;
use super::source::{Readable, Source};
use super::texts::words;
use crate::table::{Kind, Table};
use crate::text::{natural_order, plain};
use crate::units::numbers_rows;
use crate::{Reader, Result, refuse};

/// In a smaller table, all of a column's values may differ by chance.
pub(super) const FEWEST_ROWS: usize = 12;
/// A column whose name ends in one of these holds codes, and no quantities.
const CODES: [&str; 7] = ["id", "uuid", "code", "zip", "zipcode", "postcode", "phone"];
/// Whole numbers that all differ are ids under these names too.
const NUMBERED: [&str; 20] = [
    "no", "nr", "number", "key", "index", "idx", "row", "sku", "ticket", "serial", "order",
    "invoice", "account", "customer", "user", "patient", "subject", "sample", "item", "record",
];

/// Parts of the names of columns that say how to reach or trace a person.
const PERSONAL: [&str; 7] = ["email", "phone", "mobile", "address", "passport", "iban", "ssn"];

/// The id, and a warning if a column that was meant as one is not.
pub(super) fn choose(
    table: &Table,
    reader: &Reader,
    named: &Named,
    content: &Source,
    shown: Option<Readable>,
) -> Result<(Option<usize>, Option<String>)> {
    if let Some((id, clash)) = named.id.map(|id| (id, first_clash(table, id))) {
        match clash {
            None => return Ok((Some(id), None)),
            Some(clash) if reader.columns.id.is_some() => refuse!(&table.path, "{clash}"),
            Some(_) => {}
        }
    }
    let mut taken: HashSet<_> = content.columns().into_iter().collect();
    taken.extend(shown.filter(|it| !matches!(it, Readable::Files(_))).map(Readable::column));
    let is_open =
        |column| !taken.contains(&column) && (named.is_free(column) || named.id == Some(column));
    Ok(find(table, &is_open, reader.precedent.as_ref().is_some_and(|it| it.needs_named_ids)))
}

/// As [`choose`], among the columns that are open to it.
pub(crate) fn find(
    table: &Table,
    is_open: &dyn Fn(usize) -> bool,
    needs_name: bool,
) -> (Option<usize>, Option<String>) {
    let open = || (0..table.names.len()).filter(|&it| is_open(it) && !table.is_bulky(it));
    let is_named = |&it: &usize| table.is_named_as_id(it) || table.named(&["item"]) == Some(it);
    let by_name = open().filter(is_named).find(|&it| first_clash(table, it).is_none());
    let by_cells = || {
        let found = open()
            .filter(|&it| !needs_name && !table.is_unnamed_index(it) && is_like_ids(table, it))
            .filter(|&it| !is_personal(table, it));
        found.min_by_key(|&it| (!is_named_as_number(table, it), natural_order(table.name(it))))
    };
    let id = by_name.or_else(by_cells);
    let clash =
        table.named(&["id"]).filter(|&it| is_open(it)).and_then(|it| first_clash(table, it));
    let instead = id.map_or("row numbers".into(), |it| table.title(it));
    (id, clash.map(|clash| format!("{clash}; so they go by their {instead}")))
}

/// A sentence about the first cell that is blank or comes twice.
pub(crate) fn first_clash(table: &Table, column: usize) -> Option<String> {
    let mut seen = HashSet::new();
    let mut cells = table.cells(column).enumerate().filter(|(row, _)| !table.is_blank_row(*row));
    let (row, cell) = cells.find(|(_, cell)| cell.is_empty() || !seen.insert(*cell))?;
    let fault = if cell.is_empty() { "is blank".into() } else { format!("has {cell:?} again") };
    Some(format!(
        "{} of the {} {fault}, but each item needs an id of its own",
        table.place(row),
        table.title(column)
    ))
}

/// Whether a column's values all differ, and are neither sentences nor quantities.
pub(super) fn is_like_ids(table: &Table, column: usize) -> bool {
    let has_form = match table.kinds[column] {
        Kind::Texts => !table.is_mostly(column, |cell| words(cell) > 3),
        Kind::Integers => {
            is_named_as_number(table, column)
                || numbers_rows(table.cells(column).filter_map(|it| it.parse().ok()))
        }
        _ => false,
    };
    has_form && table.len() >= FEWEST_ROWS && first_clash(table, column).is_none()
}

/// Ids go on the page, so these are taken only if the user names them.
fn is_personal(table: &Table, column: usize) -> bool {
    let name = plain(table.name(column));
    PERSONAL.iter().any(|it| name.contains(it)) || table.is_mostly(column, |it| it.contains('@'))
}

/// Whether a column's numbers are codes, such as those of shops.
pub(super) fn is_named_as_code(table: &Table, column: usize) -> bool {
    table.kinds[column] != Kind::Reals && CODES.contains(&&*last_word(table.name(column)))
}

fn is_named_as_number(table: &Table, column: usize) -> bool {
    is_named_as_code(table, column)
        || table.is_named_as_id(column)
        || NUMBERED.contains(&&*last_word(table.name(column)))
}

/// `id` for `shop_id`, `Shop ID` and `shopId`.
fn last_word(name: &str) -> String {
    let word =
        name.rsplit(|it: char| !it.is_alphanumeric()).find(|it| !it.is_empty()).unwrap_or_default();
    let mut pairs = word.char_indices().skip(1).zip(word.chars());
    let humps =
        pairs.by_ref().filter(|((_, own), before)| own.is_uppercase() && before.is_lowercase());
    word[humps.last().map_or(0, |((at, _), _)| at)..].to_lowercase()
}
