//! Joins a file of labels to the items.

use std::collections::HashMap;
use std::path::Path;

use super::by_row::by_row;
use super::index::{Index, normal, whole_number};
use super::keys::{self, Reading};
use super::predictions::Chances;
use super::{Columns, Content, Items, Labelling};
use crate::decode::has_image_extension;
use crate::error::refuse;
use crate::npy::{Array, Kind, kind_of};
use crate::table::Table;
use crate::table::header::Clues;
use crate::{Column, Error, Result, Role, text};

/// The items that a key names, or why it cannot be told.
type Find<'a> = &'a dyn Fn(&str) -> Result<Vec<usize>, String>;

/// For each item, its row in a table.
type Rows = Vec<Option<usize>>;

struct Joined {
    labels: Column,
    labelling: Labelling,
    rows: Rows,
}

impl Items {
    /// Takes the labels, the truths or the predictions from a `.npy` vector, a text file with one on each line, or a
    /// table, and says how it did.
    ///
    /// A table is joined by a key whenever it has one: a column that names the files, with or
    /// without their extensions, one of the texts or their ids, or a column `item` of row numbers.
    /// Anything else goes by row. A file that could be read in two ways, with different results, is
    /// refused. A table of labels also gives its other columns, and gives embeddings their pictures or texts.
    pub fn join(&mut self, file: impl AsRef<Path>, role: Role) -> Result<Labelling> {
        self.join_column(file, role, None)
    }

    /// As [`join`](Self::join), from the table's column of this `name`, if one is given.
    pub fn join_column(
        &mut self,
        file: impl AsRef<Path>,
        role: Role,
        name: Option<&str>,
    ) -> Result<Labelling> {
        let path = file.as_ref();
        let (labels, labelling) = if kind_of(path)? == Kind::Array {
            let array = Array::open(path)?;
            let labels = match array.shape() {
                [_, (2..)] if role == Role::Prediction => self.likeliest_of_rows(path, array)?,
                _ => text::labels(array.labels()?.iter().map(String::as_str)),
            };
            (self.counted(path, labels)?, Labelling::ByRow { file: path.into(), heading: None })
        } else {
            self.join_table(path, role, name)?
        };
        if labels.is_blank() {
            refuse!(path, "it has a label for none of the items, such as {:?}", self.ids.cell(0));
        }
        match role {
            Role::Label => (self.labels, self.labelling) = (labels, labelling.clone()),
            Role::Truth => self.truths = labels,
            Role::Prediction => self.set_predictions(path, labels)?,
        }
        Ok(labelling)
    }

    fn join_table(
        &mut self,
        path: &Path,
        role: Role,
        name: Option<&str>,
    ) -> Result<(Column, Labelling)> {
        let texts = if let Content::Texts(texts) = &self.content { Some(texts) } else { None };
        let are_named = match self.content {
            Content::Pictures(_) | Content::TextFiles(_) => true,
            _ => self.ids.iter().zip(0..).any(|(id, row)| whole_number(id) != Some(row)),
        };
        let ids = if are_named { self.ids.iter().map(normal).collect() } else { Column::default() };
        let index = Index::new(&ids);
        let is_key = &|cell: &str| has_image_extension(cell) || !index.find(cell).is_empty();
        let mut table = Table::read(
            path,
            Clues { is_key, names: name.as_slice(), may_hold_texts: texts.is_some() },
        )?;
        let chances = match role {
            Role::Prediction if name.is_none() => Chances::find(&mut table, &self.labels)?,
            _ => None,
        };
        let own_texts = texts.and_then(|texts| keys::of_texts(&table, texts));
        let readings = match own_texts {
            Some((_, reading)) => vec![reading],
            None if are_named => keys::of_names(&table, &self.ids, &index)?,
            None => keys::of_rows(&table, self.len()),
        };
        let keys = own_texts.map(|it| it.0).or(readings[0].key());
        let column = match &chances {
            Some(chances) => Some(chances.first()),
            None => table.labels(role, name, keys.as_slice())?,
        };
        let Some(column) = column else { refuse!(path, "it has no column of labels") };

        let mut results: Vec<_> =
            readings.iter().map(|&it| (it, self.read_as(it, &table, column, &index))).collect();
        // A reading that does not fit the items is no rival.
        results.sort_by_key(|(_, result)| result.is_err());
        let (reading, result) = results.remove(0);
        let Joined { labels, labelling, rows } = result?;
        for (other, theirs) in
            results.into_iter().filter_map(|(it, own)| Some((it, own.ok()?.labels)))
        {
            if let Some(item) = (0..self.len()).find(|&it| labels.cell(it) != theirs.cell(it)) {
                let both = [(reading, labels.cell(item)), (other, theirs.cell(item))];
                return Err(ambiguous(&table, self.ids.cell(item), both));
            }
        }
        if let Some(chances) = chances {
            return Ok((chances.likeliest(&table, &rows)?, labelling));
        } else if role == Role::Label && rows.len() == self.len() {
            let is_in_step = rows.iter().enumerate().all(|(item, &row)| row == Some(item));
            if is_in_step && self.content.width().is_some() && self.shown.is_none() {
                let label = table.names.get(column).cloned();
                self.show(&mut table, &Columns { label, ..Columns::default() })?;
            }
            let left: Vec<_> = keys.into_iter().chain([column]).collect();
            self.take_columns(&table, &rows, &left, false);
        }
        Ok((labels, labelling))
    }

    fn read_as(
        &self,
        reading: Reading,
        table: &Table,
        column: usize,
        index: &Index,
    ) -> Result<Joined> {
        let file = table.path.clone();
        let (key, (labels, rows)) = match reading {
            Reading::Row => {
                let (labels, heading) = by_row(table, column, self.len());
                let (labels, rows) =
                    (self.counted(&file, labels)?, (0..table.len()).map(Some).collect());
                return Ok(Joined { labels, labelling: Labelling::ByRow { file, heading }, rows });
            }
            Reading::Name(key) => (key, self.by_name(table, [key, column], index)?),
            Reading::Text(key) => {
                let mut items = HashMap::<_, Vec<_>>::new();
                for item in 0..self.len() {
                    items.entry(self.text(item)?).or_default().push(item);
                }
                let find = |cell: &str| Ok(items.get(cell).cloned().unwrap_or_default());
                (key, by_key(table, [key, column], &self.ids, &find)?)
            }
            Reading::Number(key, first) => {
                let find = |cell: &str| match whole_number(cell).map(|it| (it - first) as usize) {
                    Some(item) if item < self.len() => Ok(vec![item]),
                    _ => Err(format!("is no item: the {} rows count from 0", self.len())),
                };
                (key, by_key(table, [key, column], &self.ids, &find)?)
            }
        };
        Ok(Joined { labels, labelling: Labelling::ByKey { file, column: table.title(key) }, rows })
    }

    fn by_name(
        &self,
        table: &Table,
        [key, column]: [usize; 2],
        index: &Index,
    ) -> Result<(Column, Rows)> {
        // A table for several splits may have the same name below each. If some of its paths pass
        // through the input's folder, those that pass through another are for other items.
        let names_the_folder =
            table.cells(key).any(|it| index.parent(it).as_ref() == Some(&self.name));
        let find = |cell: &str| match (index.find(cell), index.parent(cell)) {
            (_, Some(parent)) if names_the_folder && parent != self.name => Ok(Vec::new()),
            (items, _) => match index.rivals(items) {
                Some([one, other]) => Err(format!("could be {one:?} or {other:?}")),
                None => Ok(items.to_vec()),
            },
        };
        by_key(table, [key, column], &self.ids, &find)
    }

    fn counted(&self, path: &Path, labels: Column) -> Result<Column> {
        if labels.len() != self.len() {
            refuse!(path, "it has {} labels, but there are {} items", labels.len(), self.len());
        }
        Ok(labels)
    }
}

/// A label or a blank for each of the items with these `ids`, and the row that gave it.
pub(super) fn by_key(
    table: &Table,
    [key, column]: [usize; 2],
    ids: &Column,
    find: Find,
) -> Result<(Column, Rows)> {
    let mut rows = vec![None; ids.len()];
    let (given, mut labels) = (text::labels(table.cells(column)), vec![None; ids.len()]);
    for (row, name) in table.cells(key).enumerate() {
        let (Some(label), line) = (given.get(row), table.line(row)) else { continue };
        let failed = |cause| Error::file(&table.path, format!("{name:?} in line {line} {cause}"));
        for item in find(name).map_err(failed)? {
            rows[item].get_or_insert(row);
            if labels[item].replace(label).is_some_and(|earlier| earlier != label) {
                refuse!(
                    &table.path,
                    "line {line} gives {name:?} another label than an earlier line"
                );
            }
        }
    }
    if !given.is_blank() && labels.iter().all(Option::is_none) {
        return Err(keys::unmatched(table, key, ids, |cell| !cell.is_empty()));
    }
    Ok((labels.into_iter().map(Option::unwrap_or_default).collect(), rows))
}

fn ambiguous(table: &Table, item: &str, both: [(Reading, &str); 2]) -> Error {
    let [one, other] = both.map(|(reading, label)| match reading.key() {
        Some(key) if label.is_empty() => format!("unlabelled by its {}", table.title(key)),
        Some(key) => format!("{label:?} by its {}", table.title(key)),
        None => format!("{label:?} by row"),
    });
    let from_zero = if let Reading::Number(_, 1) = both[0].0 { " and count from 0" } else { "" };
    let or_by_row = if both[1].0 == Reading::Row { ", or delete it to join by row" } else { "" };
    Error::Ambiguous {
        path: table.path.clone(),
        readings: format!("it makes item {item:?} {one}, but {other}"),
        choice: format!("name a column \"item\"{from_zero} to join by it{or_by_row}"),
    }
}
