//! A table of texts, of pictures, of the paths of either, or of embeddings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Columns, Content, Further, Items, Labelling, embeddings, row_numbers};
use crate::decode::has_image_extension;
use crate::error::refuse;
use crate::files::has_text_extension;
use crate::parquet::Blobs;
use crate::table::header::{TEXTS, is_label_name};
use crate::table::{JUDGED, Table};
use crate::{Column, Error, Result, Role, text};

/// What is wanted of an input.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Labelled,
    Unlabelled,
    /// No labels, and an item for every row, even one without a path.
    EveryRow,
}

pub(super) fn read(mut table: Table, columns: &Columns, wanted: Wanted) -> Result<Items> {
    let table = &mut table;
    let has_content = picture_column(table).or(path_column(table)).is_some()
        || text_columns(table, columns).next().is_some();
    let embedding = embeddings::find(table, columns, !has_content)?;
    table.complete(embedding.as_deref().unwrap_or_default())?;
    let (mut items, mut keys) = match &embedding {
        Some(embedding) => vectors(table, embedding, columns)?,
        None => contents(table, columns, wanted)?,
    };
    keys.extend(columns.id.as_deref().map(|name| table.called(name, "id")).transpose()?);

    let predicted = table.names.iter().position(|it| Some(it) == columns.prediction.as_ref());
    keys.extend(predicted);

    let label = match wanted {
        Wanted::Labelled => table.labels(Role::Label, columns.label.as_deref(), &keys)?,
        _ => None,
    };
    let rows: Vec<_> = (0..items.len()).map(|item| Some(items.row(item))).collect();
    if let Some(label) = label {
        if label == keys[0] {
            return Err(table
                .doubt("label", format!("its {} holds the items themselves", table.title(label))));
        }
        items.labels = text::labels(rows.iter().flatten().map(|&row| table.cell(row, label)));
        items.labelling = Labelling::Listed(table.title(label));
    }
    let paths =
        (items.content.noun() != "embeddings" && items.text_column.is_none()).then_some(keys[0]);
    let left: Vec<_> = embedding.into_iter().flatten().chain(label).chain(paths).collect();
    items.shards = table.shards().cloned();
    items.take_columns(table, &rows, &left, true);
    Ok(items)
}

impl Items {
    /// Takes the table's columns as further ones, but for those that are `left`. Each item has one
    /// of its `rows` or none. `is_input` says that the items were read from it.
    pub(super) fn take_columns(
        &mut self,
        table: &Table,
        rows: &[Option<usize>],
        left: &[usize],
        is_input: bool,
    ) {
        for (column, name) in table.names.iter().enumerate() {
            if left.contains(&column)
                || name.is_empty()
                || table.is_bulky(column)
                || (!is_input && self.column(name).is_some())
            {
                continue;
            }
            let cells: Column =
                rows.iter().map(|row| row.map_or("", |row| table.cell(row, column))).collect();
            let leaf =
                table.shards().filter(|it| is_input && column < it.names.len()).map(|_| column);
            if name != "item" || cells != self.ids {
                self.columns.push(Further { name: name.clone(), cells, leaf });
            }
        }
    }

    /// Has the table's pictures or texts stand for embeddings that are in step with its rows.
    /// Gives the columns that it used.
    pub(super) fn show(&mut self, table: &mut Table, columns: &Columns) -> Result<Vec<usize>> {
        let shown =
            match contents(table, &Columns { id: None, ..columns.clone() }, Wanted::EveryRow) {
                Err(error) if columns.text.is_some() || columns.path.is_some() => {
                    return Err(error);
                }
                shown => shown.ok().filter(|(it, _)| it.len() == self.len()),
            };
        let Some((Items { content, blobs, .. }, keys)) = shown else { return Ok(Vec::new()) };
        (self.shown, self.blobs) = (Some(content), blobs);
        Ok(keys)
    }
}

/// The embeddings in some columns, and all the columns that the items were made from.
fn vectors(
    table: &mut Table,
    embedding: &[usize],
    columns: &Columns,
) -> Result<(Items, Vec<usize>)> {
    let (ids, id) = ids(table, embedding, columns)?;
    let mut items = Items::new(ids, table.vectors(embedding)?);
    let shown = items.show(table, columns)?;
    Ok((items, embedding.iter().copied().chain(id).chain(shown).collect()))
}

/// The same for a table's texts or pictures.
fn contents(table: &mut Table, columns: &Columns, wanted: Wanted) -> Result<(Items, Vec<usize>)> {
    match (&columns.path, &columns.text, picture_column(table).or(path_column(table))) {
        (Some(_), Some(_), _) => {
            refuse!(&table.path, "its items are either paths or texts; name one column")
        }
        (Some(name), None, _) => match table.called(name, "path")? {
            key if table.is_binary(key) => pictures(table, key, columns),
            key => files(table, key, wanted),
        },
        (None, Some(name), _) => texts(table, table.called(name, "text")?, columns),
        (None, None, Some(key)) if table.is_binary(key) => pictures(table, key, columns),
        (None, None, Some(key)) => match (files(table, key, wanted), text_column(table, columns)) {
            (Err(Error::File { cause, .. }), Ok(_)) if table.has_pictures(key) => {
                Err(table.doubt("text", cause))
            }
            // A column such as `item` or `file` may hold no more than the texts' ids.
            (Err(_), Ok(_)) => unnamed_texts(table, columns),
            (files, _) => files,
        },
        (None, None, None) => unnamed_texts(table, columns),
    }
}

/// A column that holds the bytes of pictures.
fn picture_column(table: &Table) -> Option<usize> {
    let is_picture = |name: &str| {
        table.names.contains(&format!("{name}.path"))
            || ["image", "img", "picture", "photo"].iter().any(|it| text::plain(name).contains(it))
    };
    (0..table.width).find(|&column| table.is_binary(column) && is_picture(&table.names[column]))
}

/// The pictures in such a column. A row that has only a path beside it is a file.
fn pictures(table: &Table, key: usize, columns: &Columns) -> Result<(Items, Vec<usize>)> {
    let shards = table.shards().expect("only Parquet has bytes");
    let paths = table.names.iter().position(|name| *name == format!("{}.path", table.names[key]));
    let (mut ids, id) = ids(table, &[key], columns)?;
    if let Some(paths) = paths.filter(|&it| id.is_none() && tells_apart(table, it)) {
        ids = table.cells(paths).collect();
    }
    let (blobs, folder) = (
        Blobs::of(shards, key)?,
        if table.path.is_dir() { &table.path } else { table.path.parent().unwrap_or(&table.path) },
    );
    let file = |row| match paths.map(|it| table.cell(row, it)) {
        Some(path) if !path.is_empty() && !blobs.has(row) => folder.join(path),
        _ => format!("{}, row {row}", table.path.display()).into(),
    };
    let items = Items::new(ids, Content::Pictures((0..table.len()).map(file).collect()));
    Ok((
        Items { blobs: Some(blobs.into()), ..items },
        [key].into_iter().chain(paths).chain(id).collect(),
    ))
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
    match text_columns(table, columns).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => {
            Err(table.doubt("text", "no column plainly holds texts, images or embeddings".into()))
        }
        ref found => {
            Err(table.doubt("text", format!("{} columns could hold the texts", found.len())))
        }
    }
}

fn text_columns(table: &Table, columns: &Columns) -> impl Iterator<Item = usize> {
    let is_free = |column: &usize| {
        let name = table.names.get(*column);
        name.is_some_and(|name| !is_label_name(name) && !columns.names().contains(&name.as_str()))
    };
    let is_sentence =
        |cell: &str| cell.split(' ').filter(|it| it.contains(char::is_alphabetic)).nth(1).is_some();
    let holds_texts =
        |&column: &usize| match TEXTS.iter().any(|name| table.named(&[name]) == Some(column)) {
            true => table.cells(column).any(|cell| !cell.is_empty()),
            // Labels may have several words too, but few differ.
            false => {
                is_mostly(table, column, is_sentence)
                    && 4 * table.distinct(column) > table.known(column)
            }
        };
    match table.named(&["text"]).filter(is_free) {
        Some(column) => vec![column],
        None => (0..table.width)
            .filter(is_free)
            .filter(|&it| !table.is_bulky(it))
            .filter(holds_texts)
            .collect(),
    }
    .into_iter()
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
    let (ids, id) = ids(table, &[column], columns)?;
    let mut items = Items::new(ids, Content::Texts(table.cells(column).collect()));
    items.text_column = table.names.get(column).cloned();
    Ok((items, [column].into_iter().chain(id).collect()))
}

/// The ids of the items that some `content` columns hold, and the column of those, if there is one.
fn ids(table: &Table, content: &[usize], columns: &Columns) -> Result<(Column, Option<usize>)> {
    if table.len() == 0 {
        refuse!(&table.path, "it has no rows");
    }
    let is_id = |&it: &usize| {
        let is_named = table.is_named_as_id(it) || table.named(&["item"]) == Some(it);
        is_named
            && !content.contains(&it)
            && !columns.names().contains(&table.names[it].as_str())
            && tells_apart(table, it)
    };
    let named = columns.id.as_deref().map(|name| table.called(name, "id")).transpose()?;
    if let Some(id) = named {
        let mut seen = HashSet::new();
        if let Some((row, cell)) =
            table.cells(id).enumerate().find(|(_, it)| it.is_empty() || !seen.insert(*it))
        {
            refuse!(
                &table.path,
                "{} of its {} has {cell:?}, but each item needs an id of its own",
                table.place(row),
                table.title(id)
            );
        }
    }
    let id = named.or_else(|| (0..table.width).find(is_id));
    Ok((id.map_or_else(|| row_numbers(table.len()), |id| table.cells(id).collect()), id))
}

fn tells_apart(table: &Table, column: usize) -> bool {
    table.cells(column).all(|cell| !cell.is_empty()) && table.distinct(column) == table.len()
}

/// As [`texts`], for paths. They start from the table's folder, or else from the current one.
fn files(table: &Table, key: usize, wanted: Wanted) -> Result<(Items, Vec<usize>)> {
    let is_kept = |&row: &usize| !table.cell(row, key).is_empty() || wanted == Wanted::EveryRow;
    let (path, rows): (_, Vec<_>) = (&table.path, (0..table.len()).filter(is_kept).collect());
    let ids: Column = rows.iter().map(|&row| table.cell(row, key)).collect();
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
    Ok((
        Items {
            rows: (rows.len() < table.len()).then_some(rows),
            ..Items::new(ids, content(files))
        },
        vec![key],
    ))
}

fn existing([written, others @ ..]: [PathBuf; 3]) -> PathBuf {
    if written.exists() {
        written
    } else {
        others.into_iter().find(|it| it.exists()).unwrap_or(written)
    }
}
