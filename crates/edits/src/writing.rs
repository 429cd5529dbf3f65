//! From edits to `names.json`.

use crate::file::{Entry, File, Kept, Member, Move, VERSION};
use crate::{Edits, Item, PIECES, Subclass};

impl Edits {
    /// The text of `names.json` for the `model` of this id.
    pub fn to_json(&self, model: &str) -> String {
        let file = File { model: Some(model.into()), ..self.to_file() };
        serde_json::to_string_pretty(&file).expect("it is plain data") + "\n"
    }

    pub(crate) fn to_file(&self) -> File {
        let is_edited = |it: &Entry| {
            !it.name.is_empty()
                || it.number.is_some()
                || !matches!(it.subclasses[..], [Member::Whole(_)])
        };
        let entries = |parts: &Vec<Subclass>| parts.iter().map(|it| self.entry(it)).collect();
        let moved =
            |(item, &to): (&Item, _)| Move { item: item.id.clone(), mark: item.checksum, to };
        File {
            version: Some(VERSION),
            names: self.subclasses().map(|it| self.entry(it)).filter(is_edited).collect(),
            merges: self.merges.iter().map(entries).collect(),
            moves: self.moves.iter().map(moved).collect(),
            kept: self.kept.iter().cloned().map(Kept::Item).collect(),
            history: self.history.clone(),
            ..File::default()
        }
    }

    fn entry(&self, subclass: &Subclass) -> Entry {
        let (pieces, numbers) = (subclass.pieces(), &self.layout.numbers);
        let member = |&(neuron, piece): &(usize, usize)| match PIECES[piece].0 {
            "" => Member::Whole(numbers[neuron]),
            letters => Member::Part(format!("{}{letters}", numbers[neuron])),
        };
        let lowest = pieces.iter().map(|it| numbers[it.0]).min();
        Entry {
            subclasses: pieces.iter().map(member).collect(),
            number: Some(subclass.number).filter(|&it| Some(it) != lowest),
            name: subclass.name.clone(),
            suggested: subclass.is_suggested,
        }
    }
}
