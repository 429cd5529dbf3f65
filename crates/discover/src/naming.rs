//! The names that sub-classes, their broader groups and slices start with.

use std::collections::BTreeSet;

use gsmax_analysis::{Placement, Rows};
use gsmax_data::{Content, Items, Numbering};
use gsmax_edits::{Edits, Fork, Layout, PIECES};
use gsmax_encode::{Encoder, Input, features};
use gsmax_report::{Describer, Meanings, Slice};
use gsmax_search::Subclasses;

use crate::Result;

/// Words are taken from so much of a text.
const CHARACTERS: usize = 2000;
/// A neuron's whole and its halves are the first of its [`PIECES`].
const HALVES: usize = 3;

/// All that is to be named. Items go by their places among the labelled ones.
pub(crate) struct Naming<'a> {
    found: &'a Subclasses,
    classes: &'a Numbering,
    layout: Layout,
    /// Those of each neuron.
    members: Vec<Vec<usize>>,
    merges: Vec<[usize; 2]>,
}

impl<'a> Naming<'a> {
    pub fn new(found: &'a Subclasses, classes: &'a Numbering, features: Rows) -> Self {
        let groups = found.layer.groups();
        let layout = Layout::new(groups.ranges().map(|it| it.len()), &found.numbers);
        let members = Placement::members(&found.placements, groups);
        Self { found, classes, layout, members, merges: found.nesting(features) }
    }

    /// `None` for pictures, and for embeddings without texts.
    pub fn describer(&self, items: &Items) -> Option<Describer> {
        let (labelled, labels, placements) =
            (self.classes.labelled(), self.classes.labels(), &self.found.placements);
        if let Content::Measurements(columns) = items.content() {
            return Some(Describer::of_measurements(
                items.features(),
                columns,
                &labelled,
                &labels,
                placements,
            ));
        }
        let text = |at: usize| items.excerpt(labelled[at], CHARACTERS).unwrap_or_default();
        items
            .shown()
            .is_text()
            .then(|| Describer::of_texts(&text, &labels, placements, self.members.len()))
    }

    /// Has the `encoder` that gave texts these `rows` read the phrases that could name them.
    pub fn teach(
        &self,
        describer: &mut Describer,
        encoder: &mut dyn Encoder,
        rows: Rows,
        slices: &[Slice],
    ) -> Result<()> {
        if encoder.input() != Input::Texts {
            return Ok(());
        }
        let (placements, mut phrases) = (&self.found.placements, BTreeSet::new());
        let mut propose =
            |items: &[usize], class| phrases.extend(describer.candidates(items, class));
        for (items, &class) in self.members.iter().zip(self.layout.classes()) {
            for (_, quarters) in &PIECES[..HALVES] {
                let own = items
                    .iter()
                    .copied()
                    .filter(|&it| quarters.contains(&placements[it].part.into()));
                propose(&Vec::from_iter(own), class);
            }
        }
        self.for_each_fork(|_, items, class| propose(items, class));
        slices.iter().for_each(|slice| propose(&slice.members, self.class_of(slice)));
        if !phrases.is_empty() {
            let theirs = features(encoder, &mut Items::from_texts(&phrases), &())?;
            let (phrases, theirs) =
                (phrases.into_iter().collect(), Rows::new(&theirs, rows.width())?);
            describer.learn(Meanings::new(
                rows,
                placements,
                self.found.layer.groups(),
                phrases,
                theirs,
            ));
        }
        Ok(())
    }

    /// No edits but any suggested name for each neuron.
    pub fn suggestions(&self, describer: Option<&Describer>) -> Edits {
        let Some(describer) = describer else { return Edits::none(self.layout.clone()) };
        let siblings = self.found.layer.groups().ranges().enumerate();
        let names: Vec<_> =
            siblings.flat_map(|(class, own)| describer.names(&self.members[own], class)).collect();
        Edits::suggested(self.layout.clone(), &names)
    }

    /// The merges of the tree. The last of a class has that one's name.
    pub fn forks(&self, describer: Option<&Describer>) -> Vec<Fork> {
        let (mut forks, mut left) =
            (Vec::new(), Vec::from_iter(self.found.layer.groups().ranges().map(|it| it.len())));
        self.for_each_fork(|neurons, items, class| {
            left[class] -= 1;
            let name = match left[class] {
                1 => self.classes.names()[class].clone(),
                _ => describer.map(|it| it.describe(items, class).name()).unwrap_or_default(),
            };
            forks.push(Fork { neurons, name });
        });
        forks
    }

    pub fn name_slices(&self, describer: &Describer, slices: &mut [Slice]) {
        for slice in slices {
            slice.name = describer.describe(&slice.members, self.class_of(slice)).name();
        }
    }

    fn class_of(&self, slice: &Slice) -> usize {
        self.layout.classes()[self.found.placements[slice.members[0]].subclass as usize]
    }

    /// Hands `visit` each merge in turn, with the items and the class of its result.
    fn for_each_fork(&self, mut visit: impl FnMut([usize; 2], &[usize], usize)) {
        let mut members = self.members.clone();
        for &[kept, gone] in &self.merges {
            let joining = std::mem::take(&mut members[gone]);
            members[kept].extend(joining);
            // In the order of the input, any start of the list stands for all its parts.
            members[kept].sort_unstable();
            visit([kept, gone], &members[kept], self.layout.classes()[kept]);
        }
    }
}
