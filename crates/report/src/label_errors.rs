//! `label_errors.csv`: the suspected label errors, and the decisions and notes that a user types into it.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use gsmax_data::{Column, folded, guarded};
use gsmax_edits::{Edits, Located};

use crate::{Error, Report};

const COLUMNS: [&str; 6] = ["item", "label", "predicted", "ground", "decision", "new_label"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Decision {
    Undecided,
    Keep,
    /// To this class.
    Relabel(usize),
}

impl Decision {
    fn of(located: &Located, edits: &Edits) -> Self {
        match edits.class_of(edits.subclass_of(located)) {
            class if class != edits.layout().classes()[located.neuron] => Self::Relabel(class),
            _ if edits.is_kept(&located.item) => Self::Keep,
            _ => Self::Undecided,
        }
    }
}

/// The columns of `label_errors.csv`, as a user has left it.
#[derive(Debug, Default)]
pub struct Decisions(pub Vec<(String, Column)>);

impl Decisions {
    fn len(&self) -> usize {
        self.0.first().map_or(0, |it| it.1.len())
    }

    fn cell(&self, row: usize, name: &str) -> &str {
        self.0.iter().find(|it| folded(&it.0) == name).map_or("", |it| it.1.cell(row))
    }

    fn notes(&self) -> impl Iterator<Item = &(String, Column)> {
        self.0.iter().filter(|it| !COLUMNS.contains(&&*folded(&it.0)))
    }
}

impl Report {
    /// Makes the `typed` decisions part of the `edits`, and counts them. Those are the ones that differ from
    /// what the run had `before`. A blank decides nothing, so that an older copy of the table undoes nothing.
    pub fn take_decisions(
        &self,
        typed: &Decisions,
        before: &Edits,
        edits: &mut Edits,
    ) -> Result<usize, Error> {
        let mut taken = HashMap::new();
        for (row, place) in self.places_of(typed).into_iter().enumerate() {
            let [item, word, class] =
                ["item", "decision", "new_label"].map(|it| typed.cell(row, it));
            let refused = |cause: String| Error::Decision { item: item.into(), cause };
            if word.is_empty() && class.is_empty() {
                continue;
            }
            let place = place.ok_or_else(|| refused("is about none of the page's items".into()))?;
            let located = self.located(place);
            let known = Decision::of(&located, before);
            let decision = self.decision(place, word, class, known, edits).map_err(refused)?;
            if decision == known {
                continue;
            } else if taken.insert(place, decision).is_some_and(|other| other != decision) {
                return Err(refused("comes twice, with two decisions".into()));
            }
            match decision {
                Decision::Undecided => edits.undecide(&located),
                Decision::Keep => edits.keep(&located),
                Decision::Relabel(class) => edits
                    .move_item(&located, self.destination(place, class, edits))
                    .expect("every quarter has an owner"),
            }
        }
        Ok(taken.len())
    }

    /// The place in the page's list of each row's item. A table's cells have lost any spaces around them.
    fn places_of(&self, typed: &Decisions) -> Vec<Option<usize>> {
        let ids = self.0.listed.ids.iter().filter(|_| typed.len() > 0);
        let places: HashMap<_, _> = ids.map(|it| it.trim()).zip(0..).collect();
        (0..typed.len()).map(|row| places.get(typed.cell(row, "item")).copied()).collect()
    }

    /// What a `word` and the name of a `class` say, in a row that had the `known` decision.
    fn decision(
        &self,
        place: usize,
        word: &str,
        class: &str,
        known: Decision,
        edits: &Edits,
    ) -> Result<Decision, String> {
        let (listed, all) = (&self.0.listed, &self.0.classes);
        let [label, predicted] =
            [&listed.neurons, &listed.free].map(|it| edits.layout().classes()[it[place] as usize]);
        let exact = all.iter().position(|it| it.name == class);
        let named = exact.or_else(|| all.iter().position(|it| folded(&it.name) == folded(class)));
        match (&*word.to_lowercase(), named) {
            ("undecided", _) => Ok(Decision::Undecided),
            ("" | "keep" | "relabel", None) if !class.is_empty() => {
                Err(format!("has the new label {class:?}, which is none of the run's classes"))
            }
            ("keep", Some(new)) if new != label && known != Decision::Relabel(new) => {
                Err("says keep, but has a new label too".into())
            }
            ("keep", _) => Ok(Decision::Keep),
            ("" | "relabel", Some(new)) if new == label => Ok(Decision::Keep),
            ("" | "relabel", Some(new)) => Ok(Decision::Relabel(new)),
            ("relabel", None) if predicted != label => Ok(Decision::Relabel(predicted)),
            ("relabel", None) => Err("says relabel, but has no new_label".into()),
            _ => Err(format!("has the decision {word:?}; write keep, relabel or undecided")),
        }
    }

    /// The sub-class that an item is most like, if that is of this class, and otherwise the class's first.
    fn destination(&self, place: usize, class: usize, edits: &Edits) -> u32 {
        let (classes, likeliest) = (edits.layout().classes(), self.0.listed.free[place] as usize);
        let first = classes.partition_point(|&it| it < class);
        edits.owner(if classes[likeliest] == class { likeliest } else { first }, 0)
    }

    /// Writes the table with the decisions of the `edits`. The rows that were `typed` keep their order and
    /// their other columns.
    pub fn write_label_errors(
        &self,
        out: &mut dyn Write,
        edits: &Edits,
        typed: &Decisions,
    ) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        let notes = typed.notes().map(|it| guarded(&it.0).into_owned());
        table.write_record(COLUMNS.map(String::from).into_iter().chain(notes))?;
        let places = self.places_of(typed);
        let known: HashSet<_> = places.iter().flatten().collect();
        let old = places.iter().enumerate().map(|(row, &place)| (Some(row), place));
        let new =
            self.0.suspects.iter().filter(|it| !known.contains(it)).map(|&it| (None, Some(it)));
        for (row, place) in old.chain(new) {
            let ours = match place {
                Some(place) => self.row(place, edits),
                None => COLUMNS.map(|name| row.map_or("", |row| typed.cell(row, name)).into()),
            };
            let notes = typed.notes().map(|it| row.map_or("", |row| it.1.cell(row)));
            let cells = ours.iter().map(String::as_str).chain(notes);
            table.write_record(cells.map(|it| guarded(it).into_owned()))?;
        }
        table.flush()
    }

    fn row(&self, place: usize, edits: &Edits) -> [String; 6] {
        let (listed, located) = (&self.0.listed, self.located(place));
        let name = |class: usize| self.0.classes[class].name.clone();
        let [label, predicted] = [&listed.neurons, &listed.free]
            .map(|it| name(edits.layout().classes()[it[place] as usize]));
        let (word, class) = match Decision::of(&located, edits) {
            Decision::Undecided => ("", String::new()),
            Decision::Keep => ("keep", String::new()),
            Decision::Relabel(class) => ("relabel", name(class)),
        };
        [
            located.item.id,
            label,
            predicted,
            format!("{:?}", listed.grounds[place]),
            word.into(),
            class,
        ]
    }
}
