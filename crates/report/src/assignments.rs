//! The table of each item's sub-class, `assignments.csv`.

use std::io::{self, Write};

use gsmax_analysis::Placement;
use gsmax_data::guarded;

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

/// Whether this is a first line that [`write_assignments`] writes.
pub fn is_assignments_header(line: &str) -> bool {
    let columns = || line.trim_end().split(',');
    columns().eq(COLUMNS) || columns().eq(COLUMNS.into_iter().chain([NAME]))
}

/// Writes the header and the rows as UTF-8 CSV. With `names`, a last column has the name of each
/// row's sub-class.
///
/// Text that a spreadsheet would run as a formula gets a leading `'`; numbers such as `-1` do not.
/// Text that already looks so guarded gets another, so a reader can always restore the original.
pub fn write_assignments<'a>(
    out: &mut dyn Write,
    rows: &mut dyn Iterator<Item = Assignment<'a>>,
    names: Option<&Names>,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(COLUMNS.into_iter().chain(names.map(|_| NAME)))?;
    for row in rows {
        let texts = [&row.item, row.label.unwrap_or_default(), row.predicted].map(guarded);
        let name = names.map(|names| guarded(names.of(row.subclass)));
        table.serialize((texts, row.subclass, row.confidence, row.ground, name.as_slice()))?;
    }
    table.flush()
}
