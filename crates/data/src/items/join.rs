//! Joins a file of labels to the items.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::by_row::by_row;
use super::index::{Index, normal, whole_number};
use super::keys::{self, Reading};
use super::predictions::{Chances, Guesses, likeliest};
use super::{Content, Items, Labelling};
use crate::decode::has_image_extension;
use crate::npy::{Array, Kind, kind_of};
use crate::roles::{Named, id, label, shown};
use crate::table::Table;
use crate::table::header::Clues;
use crate::{Cells, Column, Columns, Error, Reader, Result, Role, refuse, text};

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
    /// Takes the labels, the truths, the predictions or the examples from a `.npy` vector, a text file with one on each line, or a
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
        if kind_of(path)? != Kind::Array {
            return self.join_table(&|clues| Table::read(path, clues), role, name);
        }
        let array = Array::open(path)?;
        let labelling = Labelling::ByRow { file: path.into(), heading: None };
        if role == Role::Prediction && matches!(array.shape(), [_, (2..)]) {
            let (values, width) = array.embeddings()?;
            self.take_predictions(
                path,
                Guesses::Places(self.counted(path, likeliest(&values, width))?, width),
            )?;
            self.take_chances(&values, width, &Some);
        } else {
            let cells = self.counted(path, array.labels()?.into_iter().collect())?;
            self.take(path, role, cells, None, &labelling)?;
        }
        Ok(self.noted(role, labelling))
    }

    /// As [`join`](Self::join), from a table in memory. `name` is what messages call it.
    pub fn join_cells(
        &mut self,
        name: &str,
        table: &[(String, Cells)],
        role: Role,
    ) -> Result<Labelling> {
        let read = |_: Clues| {
            let mut table = Table::of_columns(name.as_ref(), table.to_vec())?;
            table.complete(&[]).map(|()| table)
        };
        self.join_table(&read, role, None)
    }

    /// `name` is that of the cells' column.
    fn take(
        &mut self,
        path: &Path,
        role: Role,
        cells: Column,
        name: Option<&str>,
        labelling: &Labelling,
    ) -> Result<()> {
        if text::labels(cells.iter()).is_blank() {
            refuse!(path, "it has a label for none of the items, such as {:?}", self.ids.cell(0));
        }
        match role {
            Role::Label => {
                self.take_labels(&cells);
                self.labelling = labelling.clone();
            }
            Role::Truth => self.truths = text::labels(cells.iter()),
            Role::Example => self.set_examples(text::labels(cells.iter())),
            Role::Prediction => self.take_predictions(path, Guesses::of_column(cells, name))?,
        }
        Ok(())
    }

    fn noted(&mut self, role: Role, labelling: Labelling) -> Labelling {
        match role {
            Role::Label => {}
            Role::Truth => self.choices.push(format!("fine labels {labelling}")),
            Role::Example => self.choices.push(format!("examples {labelling}")),
            Role::Prediction => self.choices.push(format!("predictions {labelling}")),
        }
        labelling
    }

    fn join_table(
        &mut self,
        read: &dyn Fn(Clues) -> Result<Table>,
        role: Role,
        name: Option<&str>,
    ) -> Result<Labelling> {
        let texts = if let Content::Texts(texts) = &self.content { Some(texts) } else { None };
        let are_files = matches!(self.content, Content::Pictures(_) | Content::TextFiles(_));
        let are_named =
            are_files || self.ids.iter().zip(0..).any(|(id, row)| whole_number(id) != Some(row));
        let ids = if are_named { self.ids.iter().map(normal).collect() } else { Column::default() };
        let index = Index::new(&ids);
        let is_key = &|cell: &str| has_image_extension(cell) || !index.find(cell).is_empty();
        let mut table =
            read(Clues { is_key, names: name.as_slice(), may_hold_texts: texts.is_some() })?;
        let chances = match role {
            Role::Prediction => Chances::find(&mut table, &self.labels, name)?,
            _ => None,
        };
        let own_texts = texts.and_then(|texts| keys::of_texts(&table, texts));
        let readings = match own_texts {
            Some((_, reading)) => vec![reading],
            None if are_files || (are_named && !keys::counts_items(&table, self.len(), &index)) => {
                keys::of_names(&table, &self.ids, &index)?
            }
            None => keys::of_rows(&table, self.len()),
        };
        let key = own_texts.map(|it| it.0).or(readings[0].key());
        let values =
            chances.as_ref().map(|it| it.values(&mut table)).transpose()?.unwrap_or_default();
        let (column, cells) = match &chances {
            Some(chances) => (chances.columns[0], likeliest(&values, chances.width)),
            None => match label::in_file(&table, role, name, key.as_slice())? {
                Some(column) => (column, table.label_cells(column)?),
                None => refuse!(&table.path, "it has no column of labels"),
            },
        };

        let Joined { labels, labelling, rows } =
            self.only_reading(&readings, &table, &cells, &index)?;
        match chances {
            Some(chances) => {
                let width = chances.width;
                self.take_predictions(&table.path, chances.guesses(labels))?;
                if rows.len() == self.len() {
                    self.take_chances(&values, width, &|item| rows[item]);
                }
            }
            None => {
                let heading = if let Labelling::ByRow { heading, .. } = &labelling {
                    heading.as_deref()
                } else {
                    None
                };
                self.take(
                    &table.path,
                    role,
                    labels,
                    heading.or(Some(table.name(column))),
                    &labelling,
                )?
            }
        }
        if role == Role::Label {
            (self.roles.label, self.class_order) =
                (name.map(Into::into), table.class_order(column));
            self.take_rest(&table, &rows, column, key, are_named)?;
        }
        self.warnings.extend(table.warnings);
        Ok(self.noted(role, labelling))
    }

    /// The `cells` of a table for each item, unless two of the `readings` differ.
    fn only_reading(
        &self,
        readings: &[Reading],
        table: &Table,
        cells: &Column,
        index: &Index,
    ) -> Result<Joined> {
        let mut results: Vec<_> =
            readings.iter().map(|&it| (it, self.read_as(it, table, cells, index))).collect();
        // A reading that does not fit the items is no rival.
        results.sort_by_key(|(_, result)| result.is_err());
        let (reading, result) = results.remove(0);
        let joined = result?;
        for (other, theirs) in
            results.into_iter().filter_map(|(it, own)| Some((it, own.ok()?.labels)))
        {
            if let Some(item) =
                (0..self.len()).find(|&it| joined.labels.cell(it) != theirs.cell(it))
            {
                let both = [(reading, joined.labels.cell(item)), (other, theirs.cell(item))];
                return Err(ambiguous(table, self.ids.cell(item), both));
            }
        }
        Ok(joined)
    }

    /// Takes a table of labels' other columns, and any ids, pictures or texts that the items lack.
    fn take_rest(
        &mut self,
        table: &Table,
        rows: &Rows,
        label: usize,
        key: Option<usize>,
        have_ids: bool,
    ) -> Result<()> {
        if rows.len() != self.len() {
            return Ok(());
        }
        let is_in_step = rows.iter().enumerate().all(|(item, &row)| row == Some(item));
        if is_in_step
            && !self.features.is_empty()
            && self.shown.is_none()
            && table.len() == self.len()
        {
            let columns = Columns { label: table.names.get(label).cloned(), ..Columns::default() };
            if let Some(readable) =
                shown(table, &Named::new(table, &Reader { columns, ..Reader::default() })?)
            {
                self.show(table, readable)?;
            }
        }
        if let (false, Some(rows)) = (have_ids, rows.iter().copied().collect::<Option<Vec<_>>>()) {
            let is_open = |it| {
                ![Some(label), key].contains(&Some(it))
                    && self.roles.text.as_deref() != Some(table.name(it))
            };
            // A run that needs names for ids took none from its labels.
            let (id, warning) =
                if self.needs_named_ids { (None, None) } else { id::find(table, &is_open, false) };
            self.warnings.extend(warning);
            if let Some(id) = id.filter(|_| rows.iter().collect::<HashSet<_>>().len() == rows.len())
            {
                self.take_ids(table, id, &rows);
            }
        }
        self.take_columns(table, rows, &Vec::from_iter(key.into_iter().chain([label])), false);
        Ok(())
    }

    /// Refuses a join by row where both tables have a column of ids, and those differ.
    fn require_same_ids(&self, table: &Table) -> Result<()> {
        for column in (0..table.names.len())
            .filter(|&it| table.is_named_as_id(it) && table.len() == self.len())
        {
            let Some(own) = self.column(table.name(column)) else { continue };
            if let Some(row) = (0..self.len()).find(|&row| own.cell(row) != table.cell(row, column))
            {
                let (theirs, ours, title) =
                    (table.cell(row, column), own.cell(row), table.title(column));
                refuse!(
                    &table.path,
                    "{} of its {title} has {theirs:?} where the input has {ours:?}, so its rows are in another order; give each item an id of its own to join by them",
                    table.place(row)
                );
            }
        }
        Ok(())
    }

    fn read_as(
        &self,
        reading: Reading,
        table: &Table,
        cells: &Column,
        index: &Index,
    ) -> Result<Joined> {
        let file = table.path.clone();
        let (key, (labels, rows)) = match reading {
            Reading::Row => {
                self.require_same_ids(table)?;
                let (labels, heading) = by_row(table, cells, self.len());
                let (labels, rows) =
                    (self.counted(&file, labels)?, (0..table.len()).map(Some).collect());
                return Ok(Joined { labels, labelling: Labelling::ByRow { file, heading }, rows });
            }
            Reading::Name(key) => (key, self.by_name(table, key, cells, index)?),
            Reading::Text(key) => {
                let mut items = HashMap::<_, Vec<_>>::new();
                for item in 0..self.len() {
                    items.entry(self.raw_text(item)?).or_default().push(item);
                }
                let find = |cell: &str| Ok(items.get(cell).cloned().unwrap_or_default());
                (key, by_key(table, key, cells, &self.ids, &find)?)
            }
            Reading::Number(key, first) => {
                let find = |cell: &str| match whole_number(cell).map(|it| (it - first) as usize) {
                    Some(item) if item < self.len() => Ok(vec![item]),
                    _ => Err(format!("is no item: the {} rows count from 0", self.len())),
                };
                (key, by_key(table, key, cells, &self.ids, &find)?)
            }
        };
        Ok(Joined { labels, labelling: Labelling::ByKey { file, column: table.title(key) }, rows })
    }

    fn by_name(
        &self,
        table: &Table,
        key: usize,
        cells: &Column,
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
        by_key(table, key, cells, &self.ids, &find)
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
    key: usize,
    cells: &Column,
    ids: &Column,
    find: Find,
) -> Result<(Column, Rows)> {
    let mut rows = vec![None; ids.len()];
    let (given, mut labels) = (text::labels(cells.iter()), vec![None; ids.len()]);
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
