//! The items of a table whose columns have their roles.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Content, Further, Items, Labelling, row_numbers};
use crate::files::has_text_extension;
use crate::parquet::Blobs;
use crate::roles::{Readable, Roles, Source, folder_of_files, id, locate};
use crate::table::Table;
use crate::{Column, Error, Feature, Measure, Reader, Result, Values, text};

pub(super) fn read(mut table: Table, reader: &Reader) -> Result<Items> {
    let table = &mut table;
    let Roles { content, shown, label, id, warnings } = Roles::assign(table, reader)?;
    let mut items = match &content {
        Source::Readable(readable) => of_readable(table, *readable, reader.keeps_every_row)?,
        Source::Embedding(features) => of_embedding(table, features)?,
        Source::Measurements(features) => of_measurements(table, features)?,
    };
    if let Some(shown) = shown {
        items.show(table, shown)?;
    }
    if let Some(id) = id {
        items.take_ids(table, id, &Vec::from_iter(0..table.len()));
    }
    let rows: Vec<_> = (0..items.len()).map(|item| items.row(item)).collect();
    if let Some(label) = label {
        items.take_labels(&table.label_cells(label)?.select(&rows));
        items.labelling = Labelling::Listed(table.title(label));
        (items.roles.label, items.class_order) =
            (Some(table.name(label).into()), table.class_order(label));
    }

    // Texts and measurements go into the results too.
    let left = match content {
        Source::Embedding(_) | Source::Readable(Readable::Files(_) | Readable::Pictures(_)) => {
            content.columns()
        }
        _ => Vec::new(),
    };
    items.shards = table.shards().cloned();
    items.take_columns(
        table,
        &Vec::from_iter(rows.into_iter().map(Some)),
        &[&left, label.as_slice()].concat(),
        true,
    );
    items.warnings.extend(table.warnings.drain(..).chain(warnings));
    Ok(items)
}

fn of_readable(table: &Table, readable: Readable, keeps_every_row: bool) -> Result<Items> {
    let name = table.names.get(readable.column()).cloned();
    let mut items = match readable {
        Readable::Texts(column) => Items::from_texts(table.cells(column)),
        Readable::Files(column) => of_files(table, column, keeps_every_row)?,
        Readable::Pictures(column) => of_pictures(table, column)?,
    };
    match readable {
        Readable::Texts(_) => items.roles.text = name,
        _ => items.roles.path = name,
    }
    Ok(items)
}

fn of_files(table: &Table, column: usize, keeps_every_row: bool) -> Result<Items> {
    let folder = folder_of_files(table, column)
        .ok_or_else(|| Error::file(&table.path, table.lack_of_files(column)))?;
    let is_kept = |&row: &usize| keeps_every_row || !table.cell(row, column).is_empty();
    let rows: Vec<_> = (0..table.len()).filter(is_kept).collect();
    let ids: Column = rows.iter().map(|&row| table.cell(row, column)).collect();
    let files = ids.iter().map(|path| locate(folder, path)).collect();
    let are_texts = table.is_mostly(column, |cell| has_text_extension(cell));
    let content = if are_texts { Content::TextFiles(files) } else { Content::Pictures(files) };
    Ok(Items { rows: (rows.len() < table.len()).then_some(rows), ..Items::new(ids, content) })
}

/// The pictures in a column of bytes. A row that has only a path beside it is a file.
fn of_pictures(table: &Table, column: usize) -> Result<Items> {
    let blobs = Blobs::of(table.shards().expect("only Parquet has bytes"), column)?;
    let paths = table.names.iter().position(|name| *name == format!("{}.path", table.name(column)));
    let ids = match paths.filter(|&it| id::first_clash(table, it).is_none()) {
        Some(paths) => table.cells(paths).collect(),
        None => row_numbers(table.len()),
    };
    let folder =
        if table.path.is_dir() { &table.path } else { table.path.parent().unwrap_or(&table.path) };
    let file = |row| match paths.map(|it| table.cell(row, it)) {
        Some(path) if !path.is_empty() && !blobs.has(row) => folder.join(path),
        _ => format!("{}, row {row}", table.path.display()).into(),
    };
    let items = Items::new(ids, Content::Pictures((0..table.len()).map(file).collect()));
    Ok(Items { blobs: Some(blobs.into()), ..items })
}

fn of_embedding(table: &mut Table, features: &[(usize, Feature)]) -> Result<Items> {
    let (columns, features): (Vec<_>, Vec<_>) = features.iter().cloned().unzip();
    let mut items = Items::new(row_numbers(table.len()), table.vectors(&columns)?);
    if items.content.width() == Some(features.len()) {
        items.features = features;
    } else {
        let names: Vec<_> = columns.iter().map(|&it| table.name(it)).collect();
        items.roles.embedding = Some(names.join(","));
    }
    Ok(items)
}

fn of_measurements(table: &Table, features: &[(usize, Feature)]) -> Result<Items> {
    let mark = table.decimal_mark();
    let values = |(column, feature): &(usize, Feature)| match feature.measure {
        Measure::Number => table.numbers(*column, mark).map(Values::Numbers),
        Measure::Date => table.days(*column).map(Values::Numbers),
        Measure::Category => Ok(Values::Categories(table.categories(*column))),
    };
    let columns: Vec<_> = features.par_iter().map(values).collect();
    let content = Content::Measurements(Arc::new(columns.into_iter().collect::<Result<_>>()?));
    let features = features.iter().map(|it| it.1.clone()).collect();
    Ok(Items { features, ..Items::new(row_numbers(table.len()), content) })
}

impl Items {
    /// Has a table's pictures or texts stand for items that are in step with its rows.
    pub(super) fn show(&mut self, table: &Table, readable: Readable) -> Result<()> {
        let Items { content, blobs, roles, .. } = of_readable(table, readable, true)?;
        (self.shown, self.blobs) = (Some(content), blobs);
        (self.roles.text, self.roles.path) = (roles.text, roles.path);
        Ok(())
    }

    /// Each item has one of the table's `rows`.
    pub(super) fn take_ids(&mut self, table: &Table, column: usize, rows: &[usize]) {
        let id = |&row: &usize| {
            if table.is_blank_row(row) { table.place(row) } else { table.cell(row, column).into() }
        };
        self.ids = rows.iter().map(id).collect();
        self.roles.id = Some(table.name(column).into());
    }

    pub(super) fn take_labels(&mut self, cells: &Column) {
        self.labels = text::labels(cells.iter());
        self.warnings.extend(text::unlabelled_by(cells.iter(), &self.labels));
    }

    /// Takes the table's columns as further ones, but for those that are `left`. Each item has one
    /// of its `rows` or none. `is_input` says that the items were read from it.
    pub(super) fn take_columns(
        &mut self,
        table: &Table,
        rows: &[Option<usize>],
        left: &[usize],
        is_input: bool,
    ) {
        let left: HashSet<_> = left.iter().collect();
        let known: HashSet<_> = self.columns.iter().map(|it| it.name.clone()).collect();
        for (column, name) in table.names.iter().enumerate() {
            if left.contains(&column)
                || name.is_empty()
                || table.is_bulky(column)
                || known.contains(name)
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
}
