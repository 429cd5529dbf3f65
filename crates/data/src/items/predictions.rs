//! A classifier's output: predicted labels, the numbers of classes, or a probability for each class.

use std::path::Path;

use super::Items;
use super::chances::largest;
use super::class_order::Orders;
use crate::table::notation::any_number;
use crate::table::{Kind, Table};
use crate::text::{self, number, plain};
use crate::{Column, Content, Numbering, Result, Role, refuse};

/// What may stand around a class's name in the name of its column.
const AFFIXES: [&str; 8] = ["", "p", "prob", "proba", "probability", "score", "logit", "pred"];

/// A cell for each item, which is blank if it has no prediction.
pub(super) enum Guesses {
    /// Labels, or the numbers of classes.
    Labels(Column),
    /// The likeliest of so many columns, in an order that is yet to be found.
    Places(Column, usize),
    /// The probability or the logit of one of two classes, with the name of its column.
    OneChance(Column, String),
}

impl Guesses {
    pub fn of_column(cells: Column, name: Option<&str>) -> Self {
        match Kind::of(cells.iter()) {
            Kind::Reals => Self::OneChance(cells, name.unwrap_or_default().into()),
            _ => Self::Labels(text::labels(cells.iter())),
        }
    }
}

/// The place of the largest value in each row. One that is all NaN has none.
pub(super) fn likeliest(values: &[f32], width: usize) -> Column {
    values
        .chunks(width)
        .map(|row| largest(row).map(|it| it.to_string()).unwrap_or_default())
        .collect()
}

/// The columns of a table that hold a number for each class, or its one column of lists.
pub(super) struct Chances {
    pub columns: Vec<usize>,
    pub width: usize,
    /// The class of each, if their names say so.
    classes: Option<Vec<String>>,
}

impl Chances {
    /// `None` if the table has predicted labels, or no such columns. A class with no column is refused.
    pub fn find(table: &mut Table, labels: &Column, name: Option<&str>) -> Result<Option<Self>> {
        let classes = Numbering::new(labels);
        let classes = classes.names();
        let stated = name.map(|it| table.called(it, "prediction")).transpose()?;
        let lists: Vec<_> = (0..table.width)
            .filter(|&it| table.kinds[it] == Kind::Vectors(classes.len()))
            .collect();
        if let Some(column) = stated
            .or(table.named(Role::Prediction.names()))
            .or(lists.first().copied().filter(|_| lists.len() == 1))
        {
            let width = table.kinds[column].width();
            return Ok((width > 1).then(|| Self { columns: vec![column], width, classes: None }));
        }

        let numbers: Vec<_> = (0..classes.len()).map(|it| it.to_string()).collect();
        let is_whole =
            |names: &[&str], wanted: &[String]| places(names, wanted).iter().all(Option::is_some);
        table.find_header(|first| {
            first.len() > 1 && classes.len() > 1 && (is_whole(first, classes) || first == numbers)
        });
        let names: Vec<_> = table.names.iter().map(String::as_str).collect();
        let (found, classes) = match places(&names, classes) {
            // Columns that count from 0 may be numbered by their places, even where the classes are too.
            _ if classes.len() > 1 && is_whole(&names, &numbers) => {
                (places(&names, &numbers), None)
            }
            _ if names.is_empty()
                && table.width > 1
                && table.kinds.iter().all(|&it| it == Kind::Reals) =>
            {
                ((0..table.width).map(Some).collect(), None)
            }
            found if found.iter().flatten().count() < 2 => return Ok(None),
            found => match found.iter().position(Option::is_none) {
                Some(class) => {
                    return Err(table.doubt(
                        &["prediction"],
                        format!("it has no column for the class {:?}", classes[class]),
                    ));
                }
                None => (found, Some(classes.to_vec())),
            },
        };
        let chances =
            Self { width: found.len(), columns: found.into_iter().flatten().collect(), classes };
        chances.require_complete(table).map(|()| Some(chances))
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
        let own: Vec<_> = self.columns.clone();
        let others: Vec<_> =
            (0..table.width).filter(|it| !own.contains(it)).filter(is_share).collect();
        let (all, mut rows) = ([&own[..], &others].concat(), 0..table.len());
        if rows.clone().all(|row| is_one(&all, row)) && !rows.all(|row| is_one(&own, row)) {
            refuse!(&table.path, "its {} is for a class that no item has", table.title(others[0]));
        }
        Ok(())
    }

    /// A row of them for each of the table's.
    pub fn values(&self, table: &mut Table) -> Result<Vec<f32>> {
        if let [_] = self.columns[..] {
            return Ok(match table.vectors(&self.columns)? {
                Content::Stored(stored) => stored.load()?,
                Content::Vectors { values, .. } => values.to_vec(),
                _ => unreachable!("they are vectors"),
            });
        }
        let mut values = Vec::with_capacity(table.len() * self.width);
        for (row, &column) in
            (0..table.len()).flat_map(|row| self.columns.iter().map(move |it| (row, it)))
        {
            values.push(match table.cell(row, column) {
                "-inf" => f32::MIN,
                cell if text::is_missing(cell) => f32::NAN,
                cell => match number(&cell.replace(',', ".")).or_else(|| any_number(cell)) {
                    Some(value) => value as f32,
                    None => refuse!(
                        &table.path,
                        "{} of its {} has {cell:?}, which is no number",
                        table.place(row),
                        table.title(column)
                    ),
                },
            });
        }
        Ok(values)
    }

    /// From each item's [likeliest] place.
    pub fn guesses(self, places: Column) -> Guesses {
        match self.classes {
            Some(classes) => Guesses::Labels(
                places.iter().map(|it| it.parse().map_or("", |at: usize| &classes[at])).collect(),
            ),
            None => Guesses::Places(places, self.width),
        }
    }
}

/// The column of each class among these `names`, under the affix that fits the most.
fn places(names: &[&str], classes: &[String]) -> Vec<Option<usize>> {
    let plain_names: std::collections::HashMap<_, _> =
        names.iter().enumerate().rev().map(|(at, it)| (plain(it), at)).collect();
    let place = |class: &String, affix: &str| {
        let exact = names.iter().position(|name| affix.is_empty() && name.trim() == class);
        let forms = [format!("{affix}{}", plain(class)), format!("{}{affix}", plain(class))];
        exact.or(forms
            .iter()
            .filter(|_| !plain(class).is_empty())
            .find_map(|it| plain_names.get(it).copied()))
    };
    let all =
        AFFIXES.iter().rev().map(|affix| Vec::from_iter(classes.iter().map(|it| place(it, affix))));
    all.max_by_key(|found| found.iter().flatten().count()).unwrap_or_default()
}

impl Items {
    /// Takes one of the items' further columns as their [predictions](Self::predictions).
    pub fn predict_by_column(&mut self, name: &str) -> Result<()> {
        let path = Path::new(&self.name).to_owned();
        let cells = self.further_column(name, "predictions")?.clone();
        let mut table = Table::of_columns(&path, vec![(name.into(), crate::Cells::Texts(cells))])?;
        let Some(chances) = Chances::find(&mut table, &self.labels, Some(name))? else {
            let cells = table.label_cells(0)?;
            return self.take_predictions(&path, Guesses::of_column(cells, Some(name)));
        };
        let values = chances.values(&mut table)?;
        self.take_predictions(
            &path,
            Guesses::Places(likeliest(&values, chances.width), chances.width),
        )?;
        self.take_chances(&values, chances.width, &Some);
        Ok(())
    }

    pub(super) fn take_predictions(&mut self, path: &Path, guesses: Guesses) -> Result<()> {
        let classes = Numbering::new(&self.labels);
        let orders = Orders::new(path, &classes, &self.class_order);
        let is_known = |cells: &Column| self.first_unknown(cells, &classes).is_none();
        let mut pairs = Vec::new();
        let (predictions, choice) = match guesses {
            Guesses::Places(places, width) => orders.name_places(&places, Some(width))?,
            Guesses::OneChance(cells, _) | Guesses::Labels(cells) if is_known(&cells) => {
                (cells, None)
            }
            Guesses::Labels(cells) if orders.could_be_places(&cells) => {
                orders.name_places(&cells, None)?
            }
            Guesses::Labels(cells) => (cells, None),
            Guesses::OneChance(cells, name) => {
                cut_in_two(path, &cells, &name, &classes, &orders, &mut pairs)?
            }
        };
        if let Some(item) = self.first_unknown(&predictions, &classes) {
            let (id, label) = (self.ids.cell(item), predictions.cell(item));
            refuse!(
                path,
                "it predicts {label:?} for item {id:?}, which is none of the {}",
                classes.summary()
            );
        } else if predictions.is_blank() {
            refuse!(path, "it has a prediction for none of the items");
        }
        self.predictions = predictions;
        self.choices.extend(choice);
        if !pairs.is_empty() {
            self.take_chances(&pairs, 2, &Some);
        }
        Ok(())
    }

    fn first_unknown(&self, predictions: &Column, classes: &Numbering) -> Option<usize> {
        let known = Numbering::among(predictions, classes.names());
        (0..self.len()).find(|&it| predictions.get(it).is_some() && known.id(it).is_none())
    }
}

/// The classes that one column of probabilities or logits predicts, and a line on how. `pairs` gets a number
/// for both classes of each item.
fn cut_in_two(
    path: &Path,
    cells: &Column,
    name: &str,
    classes: &Numbering,
    orders: &Orders,
    pairs: &mut Vec<f32>,
) -> Result<(Column, Option<String>)> {
    let [one, other] = classes.names() else {
        refuse!(
            path,
            "it has one probability for each item, but there are {}; give a column for each",
            classes.summary()
        );
    };
    let values: Vec<_> = cells.iter().map(|cell| number(&cell.replace(',', "."))).collect();
    if let Some((cell, _)) =
        cells.iter().zip(&values).find(|(cell, it)| it.is_none() && !text::is_missing(cell))
    {
        refuse!(path, "it has {cell:?} among its probabilities, which is no number");
    }
    let are_logits = values.iter().flatten().any(|it| *it < 0.0);
    if !are_logits && values.iter().flatten().any(|it| *it > 1.0) {
        refuse!(path, "its numbers are neither probabilities from 0 to 1 nor logits around 0");
    }
    let cut = if are_logits { 0.0 } else { 0.5 };
    let known = values.iter().map(|it| it.unwrap_or(f64::NAN) as f32);
    pairs.extend(known.flat_map(|it| [if are_logits { 0.0 } else { 1.0 - it }, it]));
    let side = |names: [&str; 2]| {
        values.iter().map(|it| it.map_or("", |it| names[usize::from(it > cut)])).collect::<Column>()
    };
    let (predictions, order) = match places(&[name], classes.names())[..] {
        [Some(_), _] => (side([other, one]), None),
        [_, Some(_)] => (side([one, other]), None),
        _ => orders.name_places(&side(["0", "1"]), Some(2))?,
    };
    let above = values.iter().position(|it| it.is_some_and(|it| it > cut));
    let line = above
        .map(|item| format!("a prediction above {cut} is taken for {:?}", predictions.cell(item)));
    Ok((predictions, line.or(order)))
}
