//! What a user's edits come to. `page/edits.js` follows the same rules.

use std::collections::{BTreeMap, HashMap};

use gsmax_analysis::{Halves, Placement};

use crate::names_file::{Entry, File, Member, Move, VERSION};
use crate::{Error, Layout};

const MAX_NUMBER: u32 = 1 << 22;

/// What a user calls a run's sub-classes, which of them are merged or split, and which items are moved.
#[derive(Debug, Clone)]
pub struct Names {
    pub(crate) file: Option<File>,
    layout: Layout,
    /// For each part of each neuron, the number of its sub-class.
    owners: Vec<[u32; Halves::PARTS]>,
    /// The class and the name of each number.
    subclasses: BTreeMap<u32, (usize, String)>,
    moves: HashMap<String, Move>,
}

impl Names {
    /// No edits at all.
    pub fn none(layout: Layout) -> Self {
        let subclasses = layout
            .numbers
            .iter()
            .zip(&layout.classes)
            .map(|(&it, &class)| (it, (class, String::new())));
        let owners = layout.numbers.iter().map(|&it| [it; Halves::PARTS]).collect();
        Self { file: None, owners, subclasses: subclasses.collect(), moves: HashMap::new(), layout }
    }

    /// A name for each neuron, which may be blank.
    pub fn suggested(layout: Layout, names: Vec<String>) -> Self {
        let entry = |(&it, name)| Entry { subclasses: vec![Member::Whole(it)], number: None, name };
        let names =
            layout.numbers.iter().zip(names).filter(|it| !it.1.is_empty()).map(entry).collect();
        Self::of(File { names, ..File::default() }, layout).expect("each neuron is listed once")
    }

    /// Reads the text of `names.json`. If the id of a `model` is given, the file must not be another's.
    pub fn parse(json: &str, model: Option<&str>, layout: Layout) -> Result<Self, Error> {
        let file = File::parse(json)?;
        match (file.model.as_deref(), model) {
            (Some(own), Some(model)) if own != model => Err(Error::OtherModel),
            _ => Self::of(file, layout),
        }
    }

    /// The text of `names.json` for the `model` of this id, unless there are no edits.
    pub fn to_json(&self, model: &str) -> Option<String> {
        let file = File { version: Some(VERSION), model: Some(model.into()), ..self.file.clone()? };
        Some(serde_json::to_string_pretty(&file).expect("it is plain data") + "\n")
    }

    /// The same edits for a model that has gained neurons. `renamed` gives the id that a moved item
    /// has now, from its former one.
    pub fn carried(
        &self,
        layout: Layout,
        renamed: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, Error> {
        let Some(mut file) = self.file.clone() else { return Ok(Self::none(layout)) };
        let mut moves = BTreeMap::new();
        for own in std::mem::take(&mut file.moves) {
            match renamed(&own.item) {
                Some(item) => _ = moves.insert(item.clone(), Move { item, ..own }),
                // An item that is still there has the better claim to an id.
                None => _ = moves.entry(own.item.clone()).or_insert(own),
            }
        }
        Self::of(File { moves: moves.into_values().collect(), ..file }, layout)
    }

    fn of(file: File, layout: Layout) -> Result<Self, Error> {
        let neurons: HashMap<_, _> = layout.numbers.iter().copied().zip(0usize..).collect();
        let (mut listed, mut subclasses) =
            (vec![[None; Halves::PARTS]; neurons.len()], BTreeMap::new());
        for Entry { subclasses: members, number, name } in &file.names {
            let members = members.iter().map(Member::parts).collect::<Result<Vec<_>, _>>()?;
            let Some(lowest) = members.iter().map(|it| it.0).min() else { continue };
            let neuron = |number| {
                neurons
                    .get(&number)
                    .copied()
                    .ok_or_else(|| Error::NoSuchSubclass(format!("{number}")))
            };
            let (number, class) = (number.unwrap_or(lowest), layout.classes[neuron(lowest)?]);
            for (member, parts) in members {
                let neuron = neuron(member)?;
                if layout.classes[neuron] != class {
                    return Err(Error::AcrossClasses(lowest, member));
                } else if listed[neuron][parts].iter_mut().any(|it| it.replace(number).is_some()) {
                    return Err(Error::ListedTwice(member));
                }
            }
            if number > MAX_NUMBER || subclasses.insert(number, (class, name.clone())).is_some() {
                return Err(Error::NumberTaken(number));
            }
        }
        let mut owners = Vec::new();
        for ((parts, &own), &class) in listed.iter().zip(&layout.numbers).zip(&layout.classes) {
            if parts.contains(&None) && subclasses.insert(own, (class, String::new())).is_some() {
                return Err(Error::NumberTaken(own));
            }
            owners.push(parts.map(|it| it.unwrap_or(own)));
        }
        let mut moves = HashMap::new();
        for own in &file.moves {
            if !subclasses.contains_key(&own.to) {
                return Err(Error::NoSuchSubclass(own.to.to_string()));
            } else if moves.insert(own.item.clone(), own.clone()).is_some() {
                return Err(Error::MovedTwice(own.item.clone()));
            }
        }
        Ok(Self { file: Some(file), layout, owners, subclasses, moves })
    }

    /// Whether there are any edits. Then a table has a column of names.
    pub fn are_given(&self) -> bool {
        self.file.is_some()
    }

    /// Whether [`apply`](Self::apply) may ask for an item's mark.
    pub fn need_marks(&self) -> bool {
        self.moves.values().any(|it| it.mark.is_some())
    }

    /// The model's own sub-classes.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The number, the class and the name of each sub-class, as edited.
    pub fn subclasses(&self) -> impl Iterator<Item = (u32, usize, &str)> {
        self.subclasses.iter().map(|(&number, (class, name))| (number, *class, name.as_str()))
    }

    /// A number above all that are in use.
    pub fn next_number(&self) -> u32 {
        self.subclasses.keys().chain(&self.layout.numbers).max().map_or(0, |last| last + 1)
    }

    /// The name of a sub-class; blank if it has none.
    pub fn of_subclass(&self, number: u32) -> &str {
        self.subclasses.get(&number).map_or("", |it| &it.1)
    }

    /// The class of one of the [sub-classes](Self::subclasses).
    pub fn class_of(&self, number: u32) -> usize {
        self.subclasses[&number].0
    }

    /// Where the edits put the item of this `id`, which the model has `placed`. Its neurons become
    /// the numbers of sub-classes.
    pub fn apply(&self, placed: Placement, id: &str, mark: impl FnOnce() -> u32) -> Placement {
        let (mut edited, neuron) = (placed, placed.subclass as usize);
        edited.subclass = self.owners[neuron][usize::from(placed.part)];
        edited.free = if placed.free == placed.subclass {
            edited.subclass
        } else {
            self.owners[placed.free as usize][0]
        };
        if let Some(own) = self.moves.get(id).filter(|it| it.mark.is_none_or(|own| own == mark())) {
            (edited.subclass, edited.confidence) = (own.to, 1.0);
            if self.class_of(own.to) != self.layout.classes[neuron] {
                edited.ground = 0.0;
            }
        } else if self.are_given() {
            let is_joined = |other: u32| {
                self.owners.get(other as usize).is_some_and(|it| it[0] == edited.subclass)
            };
            edited.confidence = placed.joint_confidence(self.layout.group_of(neuron), is_joined);
        }
        edited
    }
}
