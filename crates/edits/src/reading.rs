//! From `names.json` to edits that fit together.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use crate::file::{Entry, File, Kept, Member, Move};
use crate::operations::quarters_of;
use crate::subclass::QUARTERS;
use crate::{Edits, Error, Item, Layout, PIECES, Subclass};

const MAX_NUMBER: u32 = 1 << 22;

type ByNumber = BTreeMap<u32, Subclass>;

impl Edits {
    /// Reads the text of `names.json`. If the id of a `model` is given, the file must not be another's.
    pub fn parse(json: &str, model: Option<&str>, layout: Layout) -> Result<Self, Error> {
        let file = File::parse(json)?;
        match (file.model.as_deref(), model) {
            (Some(own), Some(model)) if own != model => Err(Error::OtherModel),
            _ => Self::of(file, layout),
        }
    }

    /// The same edits for a model that has gained neurons, and for other data. `today` says what an item
    /// is called there.
    pub fn carried(&self, layout: Layout, today: impl Fn(&Item) -> Item) -> Result<Self, Error> {
        if !self.are_given {
            return Ok(Self::none(layout));
        }
        let mut carried = Self::of(File { history: Vec::new(), ..self.to_file() }, layout)?;
        carried.moves = self.moves.iter().map(|(item, &to)| (today(item), to)).collect();
        carried.kept = self.kept.iter().map(today).collect();
        Ok(carried)
    }

    fn of(file: File, layout: Layout) -> Result<Self, Error> {
        let reader =
            Reader { neurons: layout.numbers.iter().copied().zip(0..).collect(), layout: &layout };
        let subclasses = reader.completed(reader.subclasses(&file.names)?)?;
        let merges = file.merges.iter().map(|parts| reader.subclasses(parts));
        let merges = merges.collect::<Result<Vec<_>, _>>()?;
        let unmerged = before(&merges, subclasses.clone())?;

        let mut edits = Self::none(layout.clone());
        (edits.subclasses, edits.merges) = (subclasses, merges);
        (edits.revision, edits.history) = (file.revision, file.history);
        edits.derive();
        for joined in unmerged.values().filter(|it| it.by_neuron().count() > 1) {
            edits.recall_merge(joined, &file.former);
        }
        for Move { item, mark, to } in file.moves {
            if !edits.knows(to) {
                return Err(Error::NoSuchSubclass(to.to_string()));
            } else if edits.moves.insert(Item::new(&item, mark.unwrap_or(0)), to).is_some() {
                return Err(Error::MovedTwice(item));
            }
        }
        edits.kept.extend(file.kept.into_iter().map(|kept| match kept {
            Kept::Id(id) => Item::new(&id, 0),
            Kept::Item(item) => item,
        }));
        Ok(edits)
    }

    /// A file that was typed, or is older, joins neurons without a record of the merge. Each neuron then
    /// counts as one of its parts.
    fn recall_merge(&mut self, joined: &Subclass, former: &BTreeMap<u32, String>) {
        let own_number = |quarters: &[usize]| self.layout.numbers[quarters[0] / QUARTERS];
        let mut sets: Vec<_> = joined.by_neuron().collect();
        sets.sort_by_key(|it| own_number(it) != joined.number);
        let (mut parts, mut fresh) = (Vec::new(), self.next_number());
        for quarters in sets {
            let mut part = Subclass::unnamed(own_number(quarters), joined.class, quarters.into());
            if parts.is_empty() {
                part = Subclass { quarters: part.quarters, ..joined.clone() };
            } else if self.knows(part.number) {
                (part.number, fresh) = (fresh, fresh + 1);
            }
            if let Some(name) = former.get(&part.number) {
                (part.name, part.is_suggested) = (name.clone(), false);
            }
            parts.push(part);
        }
        self.merges.insert(0, parts);
        self.derive();
    }
}

/// The sub-classes as they were before some merges.
fn before(merges: &[Vec<Subclass>], mut subclasses: ByNumber) -> Result<ByNumber, Error> {
    for parts in merges.iter().rev() {
        let merged = parts.first().and_then(|first| subclasses.remove(&first.number));
        if parts.len() < 2 || merged.is_none_or(|it| it.quarters != quarters_of(parts)) {
            return Err(Error::OtherMerges);
        }
        parts.iter().try_for_each(|part| add(&mut subclasses, part.clone()))?;
    }
    Ok(subclasses)
}

fn add(subclasses: &mut ByNumber, subclass: Subclass) -> Result<(), Error> {
    let number = subclass.number;
    let is_free = number <= MAX_NUMBER && subclasses.insert(number, subclass).is_none();
    if is_free { Ok(()) } else { Err(Error::NumberTaken(number)) }
}

struct Reader<'a> {
    layout: &'a Layout,
    /// By their numbers.
    neurons: HashMap<u32, usize>,
}

impl Reader<'_> {
    fn subclasses(&self, entries: &[Entry]) -> Result<Vec<Subclass>, Error> {
        let (mut subclasses, mut listed) = (Vec::new(), HashSet::new());
        for Entry { subclasses: members, number, name, suggested } in entries {
            let members =
                members.iter().map(|it| self.member(it)).collect::<Result<Vec<_>, _>>()?;
            let Some(lowest) = members.iter().map(|it| it.0).min() else { continue };
            let class_of = |number| self.layout.classes[self.neurons[&number]];
            let mut subclass =
                Subclass::unnamed(number.unwrap_or(lowest), class_of(lowest), Vec::new());
            for (member, quarters) in members {
                if class_of(member) != subclass.class {
                    return Err(Error::AcrossClasses(lowest, member));
                } else if !quarters.clone().all(|it| listed.insert(it)) {
                    return Err(Error::ListedTwice(member));
                }
                subclass.quarters.extend(quarters);
            }
            subclass.quarters.sort_unstable();
            subclasses.push(Subclass { name: name.clone(), is_suggested: *suggested, ..subclass });
        }
        Ok(subclasses)
    }

    /// The number of its neuron, and its quarters.
    fn member(&self, member: &Member) -> Result<(u32, Range<usize>), Error> {
        let text = match member {
            Member::Whole(number) => &number.to_string(),
            Member::Part(text) => text,
        };
        let found = || {
            let digits = text.trim_end_matches(['a', 'b']);
            let (_, quarters) = PIECES.iter().find(|it| it.0 == &text[digits.len()..])?;
            let number = digits.parse().ok()?;
            let first = self.neurons.get(&number)? * QUARTERS;
            Some((number, first + quarters.start..first + quarters.end))
        };
        found().ok_or_else(|| Error::NoSuchSubclass(text.escape_debug().to_string()))
    }

    /// What is not listed of each neuron keeps its number.
    fn completed(&self, listed: Vec<Subclass>) -> Result<ByNumber, Error> {
        let (taken, mut all) = (HashSet::<_>::from_iter(quarters_of(&listed)), ByNumber::new());
        let rest = self.layout.numbers.iter().enumerate().map(|(neuron, &number)| {
            let quarters = (neuron * QUARTERS..).take(QUARTERS).filter(|it| !taken.contains(it));
            Subclass::unnamed(number, self.layout.classes[neuron], quarters.collect())
        });
        for subclass in listed.into_iter().chain(rest.filter(|it| !it.quarters.is_empty())) {
            add(&mut all, subclass)?;
        }
        Ok(all)
    }
}
