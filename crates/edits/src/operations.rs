//! The edits that a user can make. One that fails changes nothing.

use std::cmp::Reverse;

use crate::subclass::QUARTERS;
use crate::{Edits, Error, Item, Located, Quarters, Subclass};

impl Edits {
    fn subclass(&self, number: u32) -> Result<&Subclass, Error> {
        self.subclasses.get(&number).ok_or_else(|| Error::NoSuchSubclass(number.to_string()))
    }

    fn put(&mut self, subclasses: impl IntoIterator<Item = Subclass>) {
        self.subclasses.extend(subclasses.into_iter().map(|it| (it.number, it)));
        self.derive();
    }

    /// Gives a sub-class a name, or none if that is blank.
    pub fn rename(&mut self, number: u32, name: &str) -> Result<(), Error> {
        let old = self.subclass(number)?.clone();
        self.put([Subclass { name: name.trim().into(), is_suggested: false, ..old }]);
        Ok(())
    }

    /// Gives each sub-class from this number on the name that it has in some `suggestions`.
    pub fn suggest_from(&mut self, number: u32, suggestions: &Self) {
        for (&own, subclass) in self.subclasses.range_mut(number..) {
            subclass.suggest(suggestions.of_subclass(own));
        }
    }

    /// The result has the lowest of their numbers, and the first name that the user gave to any.
    pub fn merge(&mut self, numbers: &[u32]) -> Result<(), Error> {
        let mut parts = Vec::<Subclass>::new();
        for &number in numbers {
            let part = self.subclass(number)?;
            match parts.first() {
                Some(first) if first.class != part.class => {
                    return Err(Error::AcrossClasses(first.number, number));
                }
                _ if parts.contains(part) => return Err(Error::ListedTwice(number)),
                _ => parts.push(part.clone()),
            }
        }
        let best_named =
            parts.iter().min_by_key(|it| Reverse((it.has_given_name(), it.is_suggested)));
        let mut merged =
            best_named.filter(|_| parts.len() > 1).ok_or(Error::NothingToMerge)?.clone();
        parts.sort_by_key(|it| it.number);
        (merged.number, merged.quarters) = (parts[0].number, quarters_of(&parts));
        self.subclasses.retain(|number, _| !numbers.contains(number));
        self.merges.push(parts);
        self.put([merged]);
        Ok(())
    }

    /// Takes back the last merge that made a sub-class, or else cuts it in two. The second half gets a
    /// new number. `neurons` has an entry for each.
    pub fn split(&mut self, number: u32, neurons: &[Quarters]) -> Result<(), Error> {
        let whole = self.subclass(number)?.clone();
        let parts = match self.merges.iter().rposition(|parts| parts[0].number == number) {
            Some(merge) => unmerged(self.merges.remove(merge), whole),
            None => {
                let neuron = &neurons[whole.quarters[0] / QUARTERS];
                halves(whole, neuron, self.next_number()).ok_or(Error::Indivisible(number))?.into()
            }
        };
        self.put(parts);
        Ok(())
    }

    /// Moves one item. In a sub-class of another class, it gets that label.
    pub fn move_item(&mut self, located: &Located, to: u32) -> Result<(), Error> {
        self.subclass(to)?;
        self.forget(&located.item);
        if to != self.owner(located.neuron, located.quarter) {
            self.moves.insert(located.item.clone(), to);
        }
        Ok(())
    }

    /// Says that an item's label is right.
    pub fn keep(&mut self, located: &Located) {
        self.undecide(located);
        self.kept.insert(located.item.clone());
    }

    /// Takes back a decision about an item's label. A move inside its class stays.
    pub fn undecide(&mut self, located: &Located) {
        if self.class_of(self.subclass_of(located)) != self.layout.classes[located.neuron] {
            self.forget(&located.item);
        }
        located.item.forms().iter().for_each(|it| _ = self.kept.remove(it));
        self.are_given = true;
    }

    fn forget(&mut self, item: &Item) {
        for form in item.forms() {
            self.moves.remove(&form);
            self.kept.remove(&form);
        }
        self.are_given = true;
    }
}

pub(crate) fn quarters_of(parts: &[Subclass]) -> Vec<usize> {
    let mut quarters: Vec<_> = parts.iter().flat_map(|it| it.quarters.clone()).collect();
    quarters.sort_unstable();
    quarters
}

/// A name that was typed since the merge stays with its number, unless that had one of its own.
fn unmerged(mut parts: Vec<Subclass>, merged: Subclass) -> Vec<Subclass> {
    let is_new = merged.has_given_name() && parts.iter().all(|it| it.name != merged.name);
    if is_new && !parts[0].has_given_name() {
        (parts[0].name, parts[0].is_suggested) = (merged.name, false);
    }
    parts
}

/// Cuts between the halves of a neuron, or else inside them, so that both sides have items.
fn halves(whole: Subclass, neuron: &Quarters, number: u32) -> Option<[Subclass; 2]> {
    let has_items =
        |side: &Vec<usize>| side.iter().any(|it| neuron.sizes.get(it % QUARTERS) > Some(&0));
    let cut = |bit| whole.quarters.iter().partition::<Vec<usize>, _>(|&it| it & bit == 0);
    let (first, second) =
        [2, 1].map(cut).into_iter().find(|it| has_items(&it.0) && has_items(&it.1))?;
    let second = Subclass::unnamed(number, whole.class, second);
    let mut halves = [Subclass { quarters: first, ..whole }, second];
    for half in halves.iter_mut().filter(|it| !it.has_given_name()) {
        let name =
            if let [(_, piece)] = half.pieces()[..] { neuron.names.get(piece) } else { None };
        half.suggest(name.map_or("", String::as_str));
    }
    Some(halves)
}
