//! The table of each item's sub-class, `assignments.csv`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use gsmax_analysis::Placement;
use gsmax_data::{Column, Items, Typed, guarded, rewrite_parquet, unguarded, write_parquet};

use crate::{Edits, Groups};

const COLUMNS: [&str; 6] = ["item", "label", "predicted", "subclass", "confidence", "ground"];
const GROUP: [&str; 2] = ["group", "group_name"];
const NOVELTY: [&str; 2] = ["novelty", "new"];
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
    /// With these, two columns after ours have each row's broader group.
    pub groups: Option<&'a Groups>,
    /// With these, two say how little each row fits any sub-class. Above 1 it is new.
    pub novelties: Option<&'a [f32]>,
    /// With these, one has each row's slice, if it is in one.
    pub slices: Option<&'a [Option<u32>]>,
    /// If any are given, a last column has the name of each row's sub-class.
    pub names: &'a Edits,
}

impl<'a> Assignments<'a> {
    /// A table of so many rows, with only the columns that every one has.
    pub fn new(len: usize, row: &'a dyn Fn(usize) -> Assignment<'a>, names: &'a Edits) -> Self {
        Self { len, row, items: None, groups: None, novelties: None, slices: None, names }
    }

    /// Whether a column of this name is never one of the user's.
    pub fn is_our_column(name: &str) -> bool {
        name == NAME || COLUMNS.contains(&name)
    }

    /// Whether a file with this header is an earlier table of the kind, with no column that this one lacks.
    pub fn could_replace(&self, header: &[&str]) -> bool {
        let further = self.further();
        let is_ours = |name: &&str| {
            NOVELTY.contains(name)
                || self.taken().contains(name)
                || further.iter().any(|it| guarded(&it.0) == *name)
        };
        header.strip_prefix(&COLUMNS).is_some_and(|rest| rest.iter().all(is_ours))
    }

    /// Writes UTF-8 CSV.
    ///
    /// Text that a spreadsheet would run as a formula gets a leading `'`; numbers such as `-1` do not.
    /// Text that already looks so guarded gets another, so a reader can always restore the original.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut table, further) = (csv::Writer::from_writer(out), self.further());
        let header = COLUMNS.into_iter().chain(self.added()).chain(further.iter().map(|it| &*it.0));
        table.write_record(
            header
                .chain(self.names.are_given().then_some(NAME))
                .map(|name| guarded(name).into_owned()),
        )?;
        for item in 0..self.len {
            let (row, mut rest) = ((self.row)(item), Vec::new());
            rest.extend(self.group_cells(&row).into_iter().flatten());
            if let Some(novelty) = self.novelties.map(|all| all[item]) {
                rest.extend([
                    format!("{novelty:.3}").into(),
                    if novelty > 1.0 { "true" } else { "false" }.into(),
                ]);
            }
            rest.extend(
                self.slices
                    .map(|all| all[item].map(|it| it.to_string()).unwrap_or_default().into()),
            );
            rest.extend(further.iter().map(|it| guarded(it.1.cell(item))));
            self.write_row(&mut table, &row, rest)?;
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
            let row = row.ok_or_else(unknown)?;
            let groups = self.group_cells(&row);
            let cell = |&at: &usize| match GROUP
                .iter()
                .position(|it| *it == &header[at])
                .zip(groups.as_ref())
            {
                Some((which, cells)) => cells[which].clone(),
                None => record[at].into(),
            };
            self.write_row(&mut table, &row, others.iter().map(cell).collect())?;
        }
        table.flush()
    }

    fn group_cells(&self, row: &Assignment) -> Option<[Cow<'a, str>; 2]> {
        let group = self.groups?.of(row.subclass, self.names);
        Some([group.to_string().into(), guarded(self.groups?.name(group, self.names))])
    }

    /// The `rest` is guarded already.
    fn write_row(
        &self,
        table: &mut csv::Writer<&mut dyn Write>,
        row: &Assignment,
        rest: Vec<Cow<str>>,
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
        let groups = self.groups.map(|groups| {
            let each = || subclasses.iter().flatten().map(|&it| groups.of(it, self.names));
            (
                Vec::from_iter(each().map(Some)),
                each().map(|it| groups.name(it, self.names)).collect::<Column>(),
            )
        });
        let flags = self.novelties.map(|all| (all, Vec::from_iter(all.iter().map(|&it| it > 1.0))));
        let added = (groups.iter().flat_map(|it| [Typed::Integers(&it.0), Typed::Texts(&it.1)]))
            .chain(flags.iter().flat_map(|it| [Typed::Floats(it.0), Typed::Flags(&it.1)]))
            .chain(self.slices.map(Typed::Integers));
        let first = COLUMNS.into_iter().zip(cells).chain(self.added().zip(added));
        write(&Vec::from_iter(first), self.names.are_given().then_some((NAME, name)).as_slice())
    }

    fn further(&self) -> Vec<(String, &Column)> {
        self.items.map(|items| items.further_columns(&self.taken())).unwrap_or_default()
    }

    /// The columns of ours that not every table has.
    fn added<'any>(&self) -> impl Iterator<Item = &'any str> + use<'any> {
        let pairs = [self.groups.map(|_| GROUP), self.novelties.map(|_| NOVELTY)];
        pairs.into_iter().flatten().flatten().chain(self.slices.map(|_| SLICE))
    }

    fn taken(&self) -> Vec<&'static str> {
        COLUMNS.into_iter().chain(self.added()).chain([NAME]).collect()
    }
}
