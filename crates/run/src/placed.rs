//! `placements.safetensors`: where the model put each item, from which the edited tables are made.

use std::fs;
use std::path::Path;

use gsmax_analysis::{Halves, Placement};
use gsmax_data::{Column, read_text};
use gsmax_edits::{Assignment, Edits, Item, Located};
use gsmax_nn::Tensors;

use crate::{Error, Result, TensorFile, files, migrate};

const VERSION: u32 = 1;
/// The most that a run's table or report may hold.
pub(crate) const MAX_MEBIBYTES: u64 = 16 << 10;

/// A run's items, before any edits.
#[derive(Debug, Clone, Default)]
pub struct Placed {
    /// Their ids.
    pub ids: Column,
    /// A checksum of each, or 0 if its id is enough to know it by.
    pub marks: Vec<u32>,
    /// Whether each has a label.
    pub are_labelled: Vec<bool>,
    /// Where the model put them.
    pub placements: Vec<Placement>,
}

impl Placed {
    /// Those of the run in this folder, whose model has these `classes` and takes these `names`.
    pub fn open(run: &Path, classes: &[String], names: &Edits) -> Result<Self> {
        let (path, table) = (&run.join(files::PLACEMENTS), &run.join(files::ASSIGNMENTS));
        let (path, placed) = match path.exists() {
            true => (path, Self::decode(path)?),
            false => {
                let rows = migrate::placements_from_1(&read_text(table, MAX_MEBIBYTES)?, classes);
                let (ids, are_labelled, placements): (Vec<_>, _, _) =
                    rows.map_err(|cause| Error::damaged(table, cause))?.into_iter().collect();
                (
                    table,
                    Self {
                        marks: vec![0; ids.len()],
                        ids: ids.into_iter().collect(),
                        are_labelled,
                        placements,
                    },
                )
            }
        };
        let fits = |it: &Placement| {
            (it.subclass.max(it.free) as usize) < names.layout().numbers().len()
                && (it.predicted as usize) < classes.len()
                && usize::from(it.part) < Halves::PARTS
        };
        let lens = [placed.marks.len(), placed.are_labelled.len(), placed.placements.len()];
        let is_whole = lens == [placed.ids.len(); 3] && placed.placements.iter().all(fits);
        is_whole
            .then_some(placed)
            .ok_or_else(|| Error::damaged(path, "it does not fit the run's model"))
    }

    /// An item as an edit names it.
    pub fn item(&self, item: usize) -> Item {
        Item::new(self.ids.cell(item), self.marks[item])
    }

    /// The same, with where the model put it.
    pub fn located(&self, item: usize) -> Located {
        let Placement { subclass, part, .. } = self.placements[item];
        Located { item: self.item(item), neuron: subclass as usize, quarter: part.into() }
    }

    /// Where the edits put an item.
    pub fn edited(&self, item: usize, names: &Edits) -> Placement {
        names.apply(self.placements[item], self.ids.cell(item), || self.marks[item])
    }

    pub(crate) fn row<'a>(
        &self,
        item: usize,
        classes: &'a [String],
        names: &Edits,
    ) -> Assignment<'a> {
        let edited = self.edited(item, names);
        let label = self.are_labelled[item].then(|| &*classes[names.class_of(edited.subclass)]);
        Assignment::new(self.ids.cell(item).into(), label, &edited, classes)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let (mut tensors, len) = (Tensors::default(), self.ids.len());
        let ids = serde_json::to_vec(&Vec::from_iter(self.ids.iter())).expect("they are texts");
        let words: Vec<_> = self.placements.iter().map(|it| it.to_words()).collect();
        tensors.add("ids", &[ids.len()], &ids);
        tensors.add("marks", &[len], &self.marks);
        tensors.add(
            "labelled",
            &[len],
            &Vec::from_iter(self.are_labelled.iter().map(|&it| u8::from(it))),
        );
        tensors.add(
            "placements",
            &[len, Placement::default().to_words().len()],
            words.as_flattened(),
        );
        drop(words);
        TensorFile::encode(VERSION, &(), &tensors)
    }

    fn decode(path: &Path) -> Result<Self> {
        let TensorFile { tensors, .. } =
            TensorFile::decode(path, &fs::read(path).map_err(Error::at(path))?, VERSION)?;
        let read = || -> Result<_, Box<dyn std::error::Error>> {
            Ok(Self {
                ids: serde_json::from_slice::<Vec<String>>(&tensors.values("ids")?)?
                    .into_iter()
                    .collect(),
                marks: tensors.values("marks")?,
                are_labelled: tensors.values::<u8>("labelled")?.iter().map(|&it| it != 0).collect(),
                placements: tensors
                    .values("placements")?
                    .as_chunks()
                    .0
                    .iter()
                    .copied()
                    .map(Placement::from_words)
                    .collect(),
            })
        };
        read().map_err(|cause| Error::damaged(path, cause))
    }
}
