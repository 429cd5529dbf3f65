//! The table of each item's sub-class, `assignments.csv`.

use std::io::{self, Write};

use gsmax_analysis::Placement;
use gsmax_data::{Column, Items, Typed, guarded, write_parquet};

use crate::Names;

const COLUMNS: [&str; 6] = ["item", "label", "predicted", "subclass", "confidence", "ground"];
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
    /// The strongest neuron inside the labelled class, or else inside the predicted one.
    pub subclass: u32,
    /// That neuron's share of its group, from 0 to 1.
    pub confidence: f32,
    /// The chance that the item is none of that class's sub-classes.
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
    /// With these, a last column has the name of each row's sub-class.
    pub names: Option<&'a Names>,
}

impl Assignments<'_> {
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
            .chain(further.iter().map(|it| &*it.0))
            .chain(self.names.map(|_| NAME));
        table.write_record(header.map(|name| guarded(name).into_owned()))?;
        for item in 0..self.len {
            let row = (self.row)(item);
            let texts = [&row.item, row.label.unwrap_or_default(), row.predicted].map(guarded);
            let name = self.names.map(|names| names.of(row.subclass));
            let rest: Vec<_> =
                further.iter().map(|it| it.1.cell(item)).chain(name).map(guarded).collect();
            table.serialize((texts, row.subclass, row.confidence, row.ground, rest))?;
        }
        table.flush()
    }

    /// Writes Parquet, in which the columns of a Parquet input keep their types.
    pub fn write_parquet(&self, out: &mut dyn Write, items: &Items) -> io::Result<()> {
        let rows = || (0..self.len).map(self.row);
        let texts: [Column; 4] = [
            rows().map(|row| row.item).collect(),
            rows().map(|row| row.label.unwrap_or_default()).collect(),
            rows().map(|row| row.predicted).collect(),
            self.names.iter().flat_map(|names| rows().map(|row| names.of(row.subclass))).collect(),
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
        let (first, last): (Vec<_>, _) =
            (COLUMNS.into_iter().zip(cells).collect(), self.names.map(|_| (NAME, name)));
        write_parquet(out, items, [&first, last.as_slice()], &taken())
    }

    fn further(&self) -> Vec<(String, &Column)> {
        self.items.map(|items| items.further_columns(&taken())).unwrap_or_default()
    }
}

fn taken() -> Vec<&'static str> {
    [&COLUMNS[..], &[NAME]].concat()
}
