//! A classifier's output: predicted labels, or a probability for each class.

use std::path::Path;

use super::Items;
use crate::error::refuse;
use crate::npy::Array;
use crate::table::Table;
use crate::text::{self, number, plain};
use crate::{Column, Numbering, Result, Role};

/// What may stand around a class's name in the name of its column.
const AFFIXES: [&str; 8] = ["", "p", "prob", "proba", "probability", "score", "logit", "pred"];

/// The columns of a table that hold a number for each class.
pub(super) struct Chances(Vec<(usize, String)>);

impl Chances {
    /// `None` if the table has predicted labels, or no such columns. A class with no column is refused.
    pub fn find(table: &mut Table, labels: &Column) -> Result<Option<Self>> {
        let classes = Numbering::new(labels);
        let (classes, title) = (classes.names(), |column: &str| column.trim().to_owned());
        let place = |names: &[&str], class: &str, affix: &str| {
            let exact = names.iter().position(|name| affix.is_empty() && title(name) == class);
            let forms = [format!("{affix}{}", plain(class)), format!("{}{affix}", plain(class))];
            exact.or_else(|| {
                names
                    .iter()
                    .position(|name| !plain(class).is_empty() && forms.contains(&plain(name)))
            })
        };
        let places = |names: &[&str]| {
            let all = AFFIXES
                .iter()
                .rev()
                .map(|affix| Vec::from_iter(classes.iter().map(|it| place(names, it, affix))));
            all.max_by_key(|found| found.iter().flatten().count()).unwrap_or_default()
        };
        table.find_header(|first| {
            first.len() > 1 && classes.len() > 1 && places(first).iter().all(Option::is_some)
        });
        let found = places(&Vec::from_iter(table.names.iter().map(String::as_str)));
        if table.named(Role::Prediction.names()).is_some() || found.iter().flatten().count() < 2 {
            return Ok(None);
        } else if let Some(class) = found.iter().position(Option::is_none) {
            return Err(table.doubt(
                "prediction",
                format!("it has no column for the class {:?}", classes[class]),
            ));
        }
        let chances = Self(found.into_iter().flatten().zip(classes.iter().cloned()).collect());
        chances.require_complete(table).map(|()| Some(chances))
    }

    pub fn first(&self) -> usize {
        self.0[0].0
    }

    /// Probabilities that add up to 1 only with other columns show a class that the labels lack.
    fn require_complete(&self, table: &Table) -> Result<()> {
        let is_share = |&column: &usize| {
            let mut values = table.cells(column).map(number);
            values.all(|it| it.is_some_and(|it| (0.0..=1.0).contains(&it)))
                && table.cells(column).any(|it| it.contains('.'))
        };
        let is_one = |columns: &[usize], row| {
            (columns.iter().filter_map(|&it| number(table.cell(row, it))).sum::<f64>() - 1.0).abs()
                < 0.02
        };
        let own: Vec<_> = self.0.iter().map(|it| it.0).collect();
        let others: Vec<_> =
            (0..table.width).filter(|it| !own.contains(it)).filter(is_share).collect();
        let (all, mut rows) = ([&own[..], &others].concat(), 0..table.len());
        if rows.clone().all(|row| is_one(&all, row)) && !rows.all(|row| is_one(&own, row)) {
            refuse!(&table.path, "its {} is for a class that no item has", table.title(others[0]));
        }
        Ok(())
    }

    /// The likeliest class in each of some rows.
    pub fn likeliest(&self, table: &Table, rows: &[Option<usize>]) -> Result<Column> {
        let best = |row: usize| {
            let mut best = (f64::NEG_INFINITY, "");
            for (column, class) in
                self.0.iter().filter(|_| !table.cell(row, self.first()).is_empty())
            {
                let cell = table.cell(row, *column);
                let Some(value) =
                    number(&cell.replace(',', ".")).or((cell == "-inf").then_some(f64::MIN))
                else {
                    refuse!(
                        &table.path,
                        "{} of its {} has {cell:?}, which is no number",
                        table.place(row),
                        table.title(*column)
                    );
                };
                best = if value > best.0 { (value, class) } else { best };
            }
            Ok(best.1)
        };
        rows.iter().map(|row| row.map_or(Ok(""), best)).collect()
    }
}

impl Items {
    /// Takes one of the items' further columns as their [predictions](Self::predictions).
    pub fn predict_by_column(&mut self, name: &str) -> Result<()> {
        let path = Path::new(&self.name).to_owned();
        let Some(cells) = self.column(name) else {
            let names: Vec<_> = self.columns.iter().map(|it| &it.name).collect();
            refuse!(
                &path,
                "it has no column {name:?} of predictions; its other columns are {names:?}"
            );
        };
        self.set_predictions(&path, text::labels(cells.iter()))
    }

    pub(super) fn set_predictions(&mut self, path: &Path, predictions: Column) -> Result<()> {
        let classes = Numbering::new(&self.labels);
        let known = Numbering::among(&predictions, classes.names());
        let unknown =
            (0..self.len()).find(|&it| predictions.get(it).is_some() && known.id(it).is_none());
        if let Some(item) = unknown {
            let (id, label) = (self.ids.cell(item), predictions.cell(item));
            refuse!(
                path,
                "it predicts {label:?} for item {id:?}, which is none of the {}",
                classes.summary()
            );
        }
        if predictions.is_blank() {
            refuse!(path, "it has a prediction for none of the items");
        }
        self.predictions = predictions;
        Ok(())
    }

    /// The likeliest class in each row of an array, whose columns are in the order of the classes' names.
    pub(super) fn likeliest_of_rows(&self, path: &Path, array: Array) -> Result<Column> {
        let ((values, width), classes) = (array.embeddings()?, Numbering::new(&self.labels));
        if width != classes.names().len() {
            refuse!(path, "it has {width} columns, but there are {}", classes.summary());
        }
        let best = |row: &[f32]| (0..width).rev().max_by(|&a, &b| row[a].total_cmp(&row[b]));
        Ok(values.chunks(width).filter_map(best).map(|class| &classes.names()[class]).collect())
    }
}
