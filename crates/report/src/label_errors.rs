//! `label_errors.csv`: the page's list of suspected label errors.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use gsmax_data::guarded;

use crate::{Names, Report};

impl Report {
    /// Writes the table, with what the user has decided about each item.
    pub fn write_label_errors(&self, out: &mut dyn Write, names: &Names) -> io::Result<()> {
        let (mut table, listed, layout) =
            (csv::Writer::from_writer(out), &self.0.listed, names.layout());
        let moves: HashMap<_, _> =
            names.file.iter().flat_map(|it| &it.moves).map(|it| (&it.item, it)).collect();
        let kept: HashSet<_> = names.file.iter().flat_map(|it| &it.kept).collect();
        let name = |class: usize| guarded(&self.0.classes[class].name);
        table.write_record(["item", "label", "predicted", "ground", "decision", "new_label"])?;
        for &at in &self.0.suspects {
            let (id, label) = (&listed.ids[at], layout.classes[listed.neurons[at] as usize]);
            let moved =
                moves.get(id).filter(|it| it.mark.is_none_or(|mark| mark == listed.marks[at]));
            let (decision, new) =
                match moved.map(|it| names.class_of(it.to)).filter(|&it| it != label) {
                    Some(class) => ("relabel", name(class)),
                    None => (if kept.contains(id) { "keep" } else { "" }, "".into()),
                };
            let predicted = layout.classes[listed.free[at] as usize];
            table.serialize((
                guarded(id),
                name(label),
                name(predicted),
                listed.grounds[at],
                decision,
                new,
            ))?;
        }
        table.flush()
    }
}
