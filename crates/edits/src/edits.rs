//! All of a run's edits, and where they put an item.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gsmax_analysis::Placement;

use crate::subclass::QUARTERS;
use crate::{Item, Layout, Located, Subclass};

/// What a user calls a run's sub-classes, which of them are merged or split, and which items are moved.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Edits {
    pub(crate) layout: Layout,
    pub(crate) subclasses: BTreeMap<u32, Subclass>,
    /// For each merge in turn, its sub-classes as they were. The result has the number of the first.
    pub(crate) merges: Vec<Vec<Subclass>>,
    /// An item stays with the number that it was moved to, so that it goes back there after a merge.
    pub(crate) moves: BTreeMap<Item, u32>,
    pub(crate) kept: BTreeSet<Item>,
    pub(crate) are_given: bool,
    /// What the page that saved them knows them by.
    pub(crate) revision: Option<String>,
    /// The revisions that the run has been given. From these a page tells which of its edits are in it.
    pub(crate) history: Vec<String>,
    /// Derived: the number of each quarter's sub-class.
    owners: Vec<u32>,
    /// Derived: for every number in use, the sub-class that it is a part of now.
    current: HashMap<u32, u32>,
}

impl Edits {
    /// No edits at all.
    pub fn none(layout: Layout) -> Self {
        Self { are_given: false, ..Self::suggested(layout, &[]) }
    }

    /// A name for each neuron, which may be blank.
    pub fn suggested(layout: Layout, names: &[String]) -> Self {
        let whole = |(neuron, &number): (usize, &u32)| {
            let quarters = (neuron * QUARTERS..).take(QUARTERS).collect();
            let mut subclass = Subclass::unnamed(number, layout.classes[neuron], quarters);
            subclass.suggest(names.get(neuron).map_or("", String::as_str));
            (number, subclass)
        };
        let subclasses = layout.numbers.iter().enumerate().map(whole).collect();
        let mut edits = Self { layout, subclasses, ..Self::default() };
        edits.derive();
        edits
    }

    /// Follows any change to the sub-classes or the merges.
    pub(crate) fn derive(&mut self) {
        self.owners = vec![0; self.layout.numbers.len() * QUARTERS];
        for Subclass { number, quarters, .. } in self.subclasses.values() {
            quarters.iter().for_each(|&it| self.owners[it] = *number);
        }
        let all = self.subclasses.values().chain(self.merges.iter().flatten());
        self.current = all.map(|it| (it.number, self.owners[it.quarters[0]])).collect();
        self.are_given = true;
    }

    /// Takes the place of the edits that a run had `before`.
    pub fn succeed(&mut self, before: &Self) {
        let revision = self.revision.take();
        self.history.clone_from(&before.history);
        self.history.extend(revision);
    }

    /// Whether there are any edits. Then a table has a column of names.
    pub fn are_given(&self) -> bool {
        self.are_given
    }

    /// Whether [`apply`](Self::apply) may ask for an item's checksum.
    pub fn need_checksums(&self) -> bool {
        self.moves.keys().any(|it| it.checksum.is_some())
    }

    /// The model's own sub-classes.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The sub-classes as edited, by their numbers.
    pub fn subclasses(&self) -> impl Iterator<Item = &Subclass> {
        self.subclasses.values()
    }

    /// The items that were moved, and those whose labels were kept.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.moves.keys().chain(&self.kept)
    }

    /// A number above all that are in use, or would be after an unmerge.
    pub fn next_number(&self) -> u32 {
        self.current.keys().chain(&self.layout.numbers).max().map_or(0, |last| last + 1)
    }

    pub(crate) fn knows(&self, number: u32) -> bool {
        self.current.contains_key(&number)
    }

    /// The name of a sub-class; blank if it has none.
    pub fn of_subclass(&self, number: u32) -> &str {
        self.subclasses.get(&number).map_or("", |it| &it.name)
    }

    /// The class of one of the [sub-classes](Self::subclasses).
    pub fn class_of(&self, number: u32) -> usize {
        self.subclasses[&number].class
    }

    /// The sub-class that has a quarter of a neuron.
    pub fn owner(&self, neuron: usize, quarter: usize) -> u32 {
        self.owners[neuron * QUARTERS + quarter]
    }

    /// The sub-class that an item is in.
    pub fn subclass_of(&self, Located { item, neuron, quarter }: &Located) -> u32 {
        let moved = self.moved(&item.id, || item.checksum.unwrap_or(0));
        moved.unwrap_or_else(|| self.owner(*neuron, *quarter))
    }

    /// Whether the user has said that an item's label is right.
    pub fn is_kept(&self, item: &Item) -> bool {
        item.forms().iter().any(|it| self.kept.contains(it))
    }

    /// A checksum takes time, so it is asked for only if a move has the item's id.
    fn moved(&self, id: &str, checksum: impl FnOnce() -> u32) -> Option<u32> {
        self.moves.first_key_value()?;
        let mut item = Item::new(id, 0);
        let (last, _) = self.moves.range(&item..).take_while(|it| it.0.id == id).last()?;
        let by_id = self.moves.get(&item);
        item.checksum = last.checksum.map(|_| checksum());
        self.moves.get(&item).or(by_id).map(|to| self.current[to])
    }

    /// Where the edits put the item of this `id`, which the model has `placed`. Its neurons become
    /// the numbers of sub-classes.
    pub fn apply(&self, placed: Placement, id: &str, checksum: impl FnOnce() -> u32) -> Placement {
        let (mut edited, neuron) = (placed, placed.subclass as usize);
        edited.subclass = self.owner(neuron, placed.part.into());
        edited.free = if placed.free == placed.subclass {
            edited.subclass
        } else {
            self.owner(placed.free as usize, 0)
        };
        if let Some(to) = self.moved(id, checksum) {
            (edited.subclass, edited.confidence) = (to, 1.0);
            if self.class_of(to) != self.layout.classes[neuron] {
                edited.ground = 0.0;
            }
        } else if self.are_given {
            let is_joined =
                |other: u32| self.owners.get(other as usize * QUARTERS) == Some(&edited.subclass);
            edited.confidence = placed.joint_confidence(self.layout.group_of(neuron), is_joined);
        }
        edited
    }

    /// How many of each kind there are, as in `2 names, 1 merge and 5 moved items`.
    pub fn tally(&self) -> String {
        let merges = self.merges.iter().map(|parts| parts.len() - 1).sum::<usize>();
        let counts = [
            (self.subclasses().filter(|it| it.has_given_name()).count(), "name"),
            (merges, "merge"),
            (self.subclasses.len() + merges - self.layout.numbers.len(), "split"),
            (self.moves.len(), "moved item"),
            (self.kept.len(), "kept label"),
        ];
        let counted =
            |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match &Vec::from_iter(counts.into_iter().filter(|it| it.0 > 0).map(counted))[..] {
            [] => "no edits".into(),
            [only] => only.clone(),
            [first @ .., last] => format!("{} and {last}", first.join(", ")),
        }
    }
}
