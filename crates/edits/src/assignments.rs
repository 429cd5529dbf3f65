//! The table of each item's sub-class, `assignments.csv`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use gsmax_analysis::Placement;
use gsmax_data::{Column, Items, Typed, guarded, rewrite_parquet, unguarded, write_parquet};

use crate::Edits;

const COLUMNS: [&str; 6] = ["item", "label", "predicted", "subclass", "confidence", "ground"];
const SLICE: &str = "slice";
const NAME: &str = "name";

/// One row of `assignments.csv`.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment<'a> {
    /// The item's path relative to the input, or its row number from 0.
    pub item: String,
    /// The name of its coarse class, if it has one.
    pub label: Option<&'a str>,
    /// The name of the predicted class.
    pub predicted: &'a str,
    /// Its sub-class inside the labelled class, or else inside the predicted one.
    pub subclass: u32,
    /// How sure that choice is, from 0 to 1.
    pub confidence: f32,
    /// A score from 0 to 1 of how unlike that class's sub-classes the item is.
    pub ground: f32,
}

impl<'a> Assignment<'a> {
    /// The row of an item that was placed among these `classes`.
    pub fn new(
        item: String,
        label: Option<&'a str>,
        placement: &Placement,
        classes: &'a [String],
    ) -> Self {
        let &Placement { predicted, subclass, confidence, ground, .. } = placement;
        Self { item, label, predicted: &classes[predicted as usize], subclass, confidence, ground }
    }
}

/// The table of a run or of a prediction.
#[derive(Clone, Copy)]
pub struct Assignments<'a> {
    /// How many rows it has.
    pub len: usize,
    /// Each of them.
    pub row: &'a dyn Fn(usize) -> Assignment<'a>,
    /// The items, whose further columns follow ours.
    pub items: Option<&'a Items>,
    /// With these, a column after ours has each row's slice, if it is in one.
    pub slices: Option<&'a [Option<u32>]>,
    /// If any are given, a last column has the name of each row's sub-class.
    pub names: &'a Edits,
}

impl Assignments<'_> {
    /// Whether a column of this name is never one of the user's.
    pub fn is_our_column(name: &str) -> bool {
        name == NAME || COLUMNS.contains(&name)
    }

    /// Whether a file with this header is an earlier table of the kind, with no column that this one lacks.
    pub fn could_replace(&self, header: &[&str]) -> bool {
        let further = self.further();
        let is_ours =
            |name: &&str| *name == NAME || further.iter().any(|it| guarded(&it.0) == *name);
        header.strip_prefix(&COLUMNS).is_some_and(|rest| rest.iter().all(is_ours))
    }

    /// Writes UTF-8 CSV.
    ///
    /// Text that a spreadsheet would run as a formula gets a leading `'`; numbers such as `-1` do not.
    /// Text that already looks so guarded gets another, so a reader can always restore the original.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut table, further) = (csv::Writer::from_writer(out), self.further());
        let header = COLUMNS
            .into_iter()
            .chain(self.slices.map(|_| SLICE))
            .chain(further.iter().map(|it| &*it.0));
        table.write_record(
            header
                .chain(self.names.are_given().then_some(NAME))
                .map(|name| guarded(name).into_owned()),
        )?;
        for item in 0..self.len {
            let slice = self
                .slices
                .map(|all| all[item].map(|it| it.to_string()).unwrap_or_default().into());
            let rest = slice.into_iter().chain(further.iter().map(|it| guarded(it.1.cell(item))));
            self.write_row(&mut table, &(self.row)(item), rest.collect())?;
        }
        table.flush()
    }

    /// Writes the `old` text of such a table again, with these rows in our columns. Its own order of
    /// rows and its other columns stay. `was_named` says whose any column of names is.
    pub fn rewrite_csv(&self, out: &mut dyn Write, old: &str, was_named: bool) -> io::Result<()> {
        let (mut reader, mut table) =
            (csv::Reader::from_reader(old.as_bytes()), csv::Writer::from_writer(out));
        let header = reader.headers()?.clone();
        if !header.iter().take(COLUMNS.len()).eq(COLUMNS) {
            return Err(io::Error::other(
                "it no longer starts with the columns that the run wrote",
            ));
        }
        let others: Vec<_> =
            (COLUMNS.len()..header.len()).filter(|&at| !was_named || &header[at] != NAME).collect();
        let names =
            others.iter().map(|&at| if &header[at] == NAME { "input_name" } else { &header[at] });
        table.write_record(COLUMNS.into_iter().chain(names).chain([NAME]))?;
        let mut items = None;
        for (at, record) in reader.records().enumerate() {
            let record = record?;
            let id = unguarded(&record[0]);
            let in_place = (at < self.len).then(|| (self.row)(at)).filter(|row| row.item == id);
            let row = in_place.or_else(|| {
                let all = || {
                    (0..self.len)
                        .map(|item| ((self.row)(item).item, item))
                        .collect::<HashMap<_, _>>()
                };
                items.get_or_insert_with(all).get(id).map(|&item| (self.row)(item))
            });
            let unknown = || io::Error::other(format!("its item {id:?} is none of the run's"));
            self.write_row(
                &mut table,
                &row.ok_or_else(unknown)?,
                others.iter().map(|&at| record[at].into()).collect(),
            )?;
        }
        table.flush()
    }

    /// The `rest` is guarded already.
    fn write_row(
        &self,
        table: &mut csv::Writer<&mut dyn Write>,
        row: &Assignment,
        rest: Vec<std::borrow::Cow<str>>,
    ) -> io::Result<()> {
        let texts = [&row.item, row.label.unwrap_or_default(), row.predicted].map(guarded);
        let name = self.names.are_given().then(|| guarded(self.names.of_subclass(row.subclass)));
        Ok(table.serialize((
            texts,
            row.subclass,
            row.confidence,
            row.ground,
            rest,
            name.as_slice(),
        ))?)
    }

    /// Writes Parquet, in which the columns of a Parquet input keep their types.
    pub fn write_parquet(&self, out: &mut dyn Write, items: &Items) -> io::Result<()> {
        self.with_typed(|first, last| write_parquet(out, items, [first, last], &self.taken()))
    }

    /// As [`rewrite_csv`](Self::rewrite_csv), for the Parquet file at `old`.
    pub fn rewrite_parquet(&self, out: &mut dyn Write, old: &Path) -> io::Result<()> {
        self.with_typed(|first, last| rewrite_parquet(out, old, self.len, &[first, last].concat()))
    }

    /// Hands `write` our columns: those before the user's, and those after.
    fn with_typed(
        &self,
        write: impl FnOnce(&[(&str, Typed)], &[(&str, Typed)]) -> io::Result<()>,
    ) -> io::Result<()> {
        let rows = || (0..self.len).map(self.row);
        let texts: [Column; 4] = [
            rows().map(|row| row.item).collect(),
            rows().map(|row| row.label.unwrap_or_default()).collect(),
            rows().map(|row| row.predicted).collect(),
            rows().map(|row| self.names.of_subclass(row.subclass)).collect(),
        ];
        let (subclasses, (confidences, grounds)): (Vec<_>, (Vec<_>, Vec<_>)) =
            rows().map(|row| (Some(row.subclass), (row.confidence, row.ground))).unzip();
        let [item, label, predicted, name] = texts.each_ref().map(Typed::Texts);
        let cells = [
            item,
            label,
            predicted,
            Typed::Integers(&subclasses),
            Typed::Floats(&confidences),
            Typed::Floats(&grounds),
        ];
        let first = COLUMNS
            .into_iter()
            .zip(cells)
            .chain(self.slices.map(|it| (SLICE, Typed::Integers(it))));
        write(&Vec::from_iter(first), self.names.are_given().then_some((NAME, name)).as_slice())
    }

    fn further(&self) -> Vec<(String, &Column)> {
        self.items.map(|items| items.further_columns(&self.taken())).unwrap_or_default()
    }

    fn taken(&self) -> Vec<&'static str> {
        COLUMNS.into_iter().chain(self.slices.map(|_| SLICE)).chain([NAME]).collect()
    }
}
