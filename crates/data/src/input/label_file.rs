//! Labels from a file of their own, matched to an input's items.

use std::collections::HashMap;
use std::iter;
use std::path::Path;

use super::picture::has_image_extension;
use super::rows::Row;
use super::table::Table;
use super::{Input, Source, name_of, npy, text};
use crate::Result;
use crate::error::refuse;

/// Which column to take from a table that has both.
#[derive(Debug, Clone, Copy)]
pub enum Wanted {
    /// The classes.
    Coarse,
    /// The true sub-classes.
    Fine,
}

/// A label or none for each item of `input`, which was read from `origin`. A table that names the
/// items is joined on that column, and any other file goes by row.
pub fn read_labels(
    path: &Path,
    wanted: Wanted,
    input: &Input,
    origin: &Path,
) -> Result<Vec<Option<String>>> {
    let items = input.names.len();
    let labels = if npy::is_npy(path)? {
        text::labels(npy::read_labels(path)?.iter().map(String::as_str))
    } else {
        let table = Table::read(path, |cell| has_image_extension(Path::new(cell)))?;
        let Some(column) = table.label_column(wanted)? else {
            refuse!(path, "it has no column of labels");
        };
        // Embeddings have only row numbers for names, so a column of paths says nothing of them.
        let number = |key, row: &Row| row.cell(key).parse::<usize>().ok();
        let is_row_number =
            |key| table.has_named_key() && table.rows.iter().all(|row| number(key, row).is_some());
        let are_images = matches!(input.source, Source::Images(_));
        match table.key.filter(|&key| are_images || is_row_number(key)) {
            Some(key) => {
                if let Some(row) =
                    table.rows.iter().find(|row| !are_images && number(key, row) >= Some(items))
                {
                    let (line, item) = (row.line, row.cell(key));
                    refuse!(
                        path,
                        "line {line} is for item {item}, but the {items} rows count from 0"
                    );
                }
                joined(path, &table, [key, column], &input.names, &name_of(origin))?
            }
            None => by_row(&table, column, items),
        }
    };
    if labels.len() != items {
        refuse!(path, "it has {} labels, but there are {items} items", labels.len());
    }
    if labels.iter().all(Option::is_none) {
        refuse!(path, "it has a label for none of the items, such as {:?}", input.names[0]);
    }
    Ok(labels)
}

fn by_row(table: &Table, column: usize, items: usize) -> Vec<Option<String>> {
    let mut cells: Vec<_> = table.rows.iter().map(|row| row.cell(column)).collect();
    if let Some(last) =
        table.rows.last().filter(|_| cells.len() < items && table.is_single_column())
    {
        // Blank lines stand for missing labels, if that is what makes the count come right.
        let first = table.header.as_ref().map_or(1, |header| header.line + 1);
        if last.line + 1 - first == items as u64 {
            cells = vec![""; items];
            table.rows.iter().for_each(|row| cells[(row.line - first) as usize] = row.cell(column));
        }
    }
    if let [first, rest @ ..] = &cells[..] {
        // pandas heads a column that has no name with 0.
        let is_nameless = *first == "0" && table.rows[0].cell(0).is_empty();
        let is_number = |cell: &&str| cell.parse::<f64>().is_ok();
        let are_numbers = is_number(first) && rest.iter().all(is_number);
        let is_unique = !rest.contains(first) && !are_numbers;
        if table.header.is_none() && rest.len() == items && (is_unique || is_nameless) {
            cells.remove(0);
        }
    }
    text::labels(cells.into_iter())
}

fn joined(
    path: &Path,
    table: &Table,
    [key, column]: [usize; 2],
    names: &[String],
    folder: &str,
) -> Result<Vec<Option<String>>> {
    let normal = |name: &str| {
        let [_, composed, _] = text::spellings(name);
        composed.trim_start_matches("./").to_owned()
    };
    let names: Vec<_> = names.iter().map(|name| normal(name)).collect();
    let (mut whole, mut by_ending) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (item, name) in names.iter().enumerate() {
        whole.entry(name.as_str()).or_default().push(item);
        endings(name).skip(1).for_each(|ending| by_ending.entry(ending).or_default().push(item));
    }

    // A table for several splits may have the same name below each. If some of its paths pass
    // through the input's folder, those that pass through another are for other items.
    let parent = |name: &str| {
        let ending = endings(name).find(|&it| whole.contains_key(it))?;
        Some(endings(name[..name.len() - ending.len()].strip_suffix('/')?).last()? == folder)
    };
    let names_the_folder =
        table.rows.iter().any(|row| parent(&normal(row.cell(key))) == Some(true));

    let mut labels = vec![None; names.len()];
    let given = text::labels(table.rows.iter().map(|row| row.cell(column)));
    for (row, label) in table.rows.iter().zip(given).filter(|(_, label)| label.is_some()) {
        // The table's paths may start above the input's folder, or below it.
        let (name, line) = (normal(row.cell(key)), row.line);
        if names_the_folder && parent(&name) == Some(false) {
            continue;
        }
        let items = match (endings(&name).find_map(|it| whole.get(it)), by_ending.get(&*name)) {
            (Some(items), _) => items,
            (None, Some(items)) if items.len() == 1 => items,
            (None, Some(items)) => {
                refuse!(
                    path,
                    "{name:?} in line {line} could be {:?} or {:?}",
                    names[items[0]],
                    names[items[1]]
                )
            }
            (None, None) => continue,
        };
        for &item in items {
            if labels[item].is_some() && labels[item] != label {
                refuse!(path, "line {line} gives {name:?} another label than an earlier line");
            }
            labels[item].clone_from(&label);
        }
    }
    Ok(labels)
}

/// `a/b/c`, `b/c` and `c`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}
