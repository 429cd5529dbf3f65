//! A table of texts, or of the paths of pictures or texts.

use std::path::{Path, PathBuf};

use super::{Columns, Content, Items, Labelling, row_numbers};
use crate::decode::has_image_extension;
use crate::error::refuse;
use crate::files::has_text_extension;
use crate::table::Table;
use crate::table::header::{Clues, TEXTS, is_label_name};
use crate::{Column, Error, Result, Role, text};

/// What a column is taken for is judged by so many of its cells.
const JUDGED: usize = 200;

/// What is wanted of an input.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Labelled,
    Unlabelled,
    /// No labels, and an item for every row, even one without a path.
    EveryRow,
}

pub(super) fn read(path: &Path, columns: &Columns, wanted: Wanted) -> Result<Items> {
    let clues = Clues {
        is_key: &|cell| has_image_extension(cell),
        names: &columns.names(),
        may_hold_texts: true,
    };
    let table = &mut Table::read(path, clues)?;
    let (mut items, keys) = match (&columns.path, &columns.text, path_column(table)) {
        (Some(_), Some(_), _) => {
            refuse!(path, "its items are either paths or texts; name one column")
        }
        (Some(name), None, _) => files(table, table.called(name, "path")?, wanted)?,
        (None, Some(name), _) => texts(table, table.called(name, "text")?, columns)?,
        (None, None, Some(key)) => match (files(table, key, wanted), text_column(table, columns)) {
            (Err(Error::File { cause, .. }), Ok(_)) if table.has_pictures(key) => {
                return Err(table.doubt("text", cause));
            }
            // A column such as `item` or `file` may hold no more than the texts' ids.
            (Err(_), Ok(_)) => unnamed_texts(table, columns)?,
            (files, _) => files?,
        },
        (None, None, None) => unnamed_texts(table, columns)?,
    };
    let (table, wants_labels) = (&*table, wanted == Wanted::Labelled);
    let has_every_row = items.len() == table.len();
    let cells = |column| -> Column {
        let rows = table.cells(column).zip(table.cells(keys[0]));
        rows.filter(|(_, key)| has_every_row || !key.is_empty()).map(|(cell, _)| cell).collect()
    };
    let label = if wants_labels {
        table.labels(Role::Label, columns.label.as_deref(), &keys)?
    } else {
        None
    };
    if let Some(label) = label {
        if label == keys[0] {
            return Err(table
                .doubt("label", format!("its {} holds the items themselves", table.title(label))));
        }
        items.labels = text::labels(cells(label).iter());
        items.labelling = Labelling::Listed(table.title(label));
    }
    let others =
        table.names.iter().enumerate().filter(|(at, _)| !keys.contains(at) && Some(*at) != label);
    items.columns = others.map(|(column, name)| (name.clone(), cells(column))).collect();
    Ok(items)
}

/// A text may end with the name of a file, but most of a column's texts do not.
fn path_column(table: &Table) -> Option<usize> {
    let is_file = |cell: &str| has_image_extension(cell) || has_text_extension(cell);
    let mostly_files = |column| is_mostly(table, column, is_file);
    let by_name = table.paths().filter(|&it| !table.has_pictures(it) || mostly_files(it));
    by_name.or_else(|| (0..table.width).find(|&column| mostly_files(column)))
}

/// The column named `text`, or else the only one that is named like it or holds sentences.
fn text_column(table: &Table, columns: &Columns) -> Result<usize> {
    let is_free = |column: &usize| {
        let name = table.names.get(*column);
        name.is_some_and(|name| !is_label_name(name) && !columns.names().contains(&name.as_str()))
    };
    let is_sentence =
        |cell: &str| cell.split(' ').filter(|it| it.contains(char::is_alphabetic)).nth(1).is_some();
    let holds_texts = |&column: &usize| match TEXTS
        .iter()
        .any(|name| table.named(&[name]) == Some(column))
    {
        true => table.cells(column).any(|cell| !cell.is_empty()),
        // Labels may have several words too, but few differ.
        false => is_mostly(table, column, is_sentence) && 4 * table.distinct(column) > table.len(),
    };
    if let Some(column) = table.named(&["text"]).filter(is_free) {
        return Ok(column);
    }
    let found: Vec<_> = (0..table.width).filter(is_free).filter(holds_texts).collect();
    match found[..] {
        [only] => Ok(only),
        [] => Err(table.doubt(
            "text",
            "no column plainly holds texts or paths of images (embeddings must be a .npy file)"
                .into(),
        )),
        _ => Err(table.doubt("text", format!("{} columns could hold the texts", found.len()))),
    }
}

fn is_mostly(table: &Table, column: usize, test: impl Fn(&str) -> bool) -> bool {
    let cells = table.cells(column).filter(|cell| !cell.is_empty()).take(JUDGED);
    2 * cells.clone().filter(|cell| test(cell)).count() > cells.count()
}

fn unnamed_texts(table: &mut Table, columns: &Columns) -> Result<(Items, Vec<usize>)> {
    if columns.is_empty() {
        table.distrust_title();
    }
    texts(table, text_column(table, columns)?, columns)
}

/// The texts in a column, and the columns that they were made from.
fn texts(table: &Table, column: usize, columns: &Columns) -> Result<(Items, Vec<usize>)> {
    if table.len() == 0 {
        refuse!(&table.path, "it has no rows");
    }
    let is_id = |&it: &usize| {
        let is_named = table.is_named_as_id(it) || table.named(&["item"]) == Some(it);
        is_named
            && it != column
            && !columns.names().contains(&table.names[it].as_str())
            && table.cells(it).all(|cell| !cell.is_empty())
            && table.distinct(it) == table.len()
    };
    let id = (0..table.width).find(is_id);
    let ids = id.map_or_else(|| row_numbers(table.len()), |id| table.cells(id).collect());
    let mut items = Items::new(ids, Content::Texts(table.cells(column).collect()));
    items.text_column = table.names.get(column).cloned();
    Ok((items, [column].into_iter().chain(id).collect()))
}

/// As [`texts`], for paths. They start from the table's folder, or else from the current one.
fn files(table: &Table, key: usize, wanted: Wanted) -> Result<(Items, Vec<usize>)> {
    let (path, ids): (_, Column) = (
        &table.path,
        table.cells(key).filter(|it| !it.is_empty() || wanted == Wanted::EveryRow).collect(),
    );
    let locate = |start: &Path| -> Vec<_> {
        ids.iter().map(|id| existing(text::spellings(id).map(|it| start.join(it)))).collect()
    };
    let mut candidates = [path.parent(), Some(Path::new(""))].into_iter().flatten().map(locate);
    let files = match candidates.find(|files| files.iter().any(|file| file.is_file())) {
        Some(files) => files,
        None if ids.is_empty() => refuse!(path, "it lists no files"),
        None => refuse!(
            path,
            "none of its files, such as {:?}, is there, seen from its folder",
            ids.cell(0)
        ),
    };
    let content = if is_mostly(table, key, |cell| has_text_extension(cell)) {
        Content::TextFiles
    } else {
        Content::Pictures
    };
    Ok((Items::new(ids, content(files)), vec![key]))
}

fn existing([written, others @ ..]: [PathBuf; 3]) -> PathBuf {
    if written.exists() {
        written
    } else {
        others.into_iter().find(|it| it.exists()).unwrap_or(written)
    }
}
