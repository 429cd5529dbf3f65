//! From labels as people type them to numbered classes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::text::{category, folded, listed, number, plain};
use crate::{Column, Labels};

/// What people and programs write for an item without a label.
const PLACEHOLDERS: [&str; 6] = ["na", "none", "null", "unknown", "unlabeled", "unlabelled"];

/// A list of classes, and the class of each item that has one of them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Numbering {
    names: Vec<String>,
    ids: Vec<Option<u32>>,
    /// The spellings of each class that has several.
    merged: Vec<Vec<String>>,
}

impl Numbering {
    /// Numbers the classes of `labels` in the order of their names, with numbers in their own order
    /// first. Labels that differ only in case or spacing are one class, under its commonest
    /// spelling.
    pub fn new(labels: &Column) -> Self {
        // Each spelling's count and first row.
        let mut uses = HashMap::new();
        for (row, label) in labels.iter().enumerate().filter(|(_, label)| !label.is_empty()) {
            uses.entry(label).or_insert((0usize, row)).0 += 1;
        }
        let mut spellings: Vec<_> = uses.keys().copied().collect();
        spellings.sort_by_key(|it| (Reverse(uses[it].0), uses[it].1));
        let mut classes = groups(spellings, folded);
        let rank = |name: &str| number(name).unwrap_or(f64::INFINITY);
        classes.sort_by(|a, b| rank(&a[0]).total_cmp(&rank(&b[0])).then(a[0].cmp(&b[0])));
        let names: Vec<_> = classes.iter().map(|spellings| spellings[0].clone()).collect();
        classes.retain(|spellings| spellings.len() > 1);
        Self { merged: classes, ..Self::among(labels, &names) }
    }

    /// Finds each label among the classes of an earlier run: by its spelling, or else as
    /// [`new`](Self::new) would merge it. One that is not found has no class.
    pub fn among(labels: &Column, names: &[String]) -> Self {
        let by_fold: HashMap<_, _> = names.iter().map(|name| folded(name)).zip(0..).collect();
        let mut known: HashMap<_, _> = names.iter().map(|it| &**it).zip((0..).map(Some)).collect();
        let id =
            |label| *known.entry(label).or_insert_with(|| by_fold.get(&folded(label)).copied());
        Self { names: names.to_vec(), ids: labels.iter().map(id).collect(), merged: Vec::new() }
    }

    /// Each class's name.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// An item's class, as an index into [`names`](Self::names).
    pub fn id(&self, item: usize) -> Option<u32> {
        self.ids.get(item).copied().flatten()
    }

    /// The name of an item's class.
    pub fn name(&self, item: usize) -> Option<&str> {
        self.id(item).map(|id| &*self.names[id as usize])
    }

    /// The items that have a class.
    pub fn labelled(&self) -> Vec<usize> {
        (0..self.ids.len()).filter(|&item| self.ids[item].is_some()).collect()
    }

    /// The classes of the [labelled](Self::labelled) items.
    pub fn labels(&self) -> Labels {
        let ids = self.ids.iter().flatten().copied().collect();
        Labels::new(ids, self.names.clone()).expect("every class has a name")
    }

    /// The classes with their sizes, as a phrase.
    pub fn summary(&self) -> String {
        let mut sizes = vec![0; self.names.len()];
        self.ids.iter().flatten().for_each(|&id| sizes[id as usize] += 1);
        let classes = self.names.iter().zip(sizes).map(|(name, size)| format!("{name} ({size})"));
        let noun = if self.names.len() == 1 { "class" } else { "classes" };
        format!("{} {noun}: {}", self.names.len(), listed(classes, ", "))
    }

    /// Warnings of spellings that were merged, of classes that look alike, and of a class that may
    /// stand for no label.
    pub fn warnings(&self) -> Vec<String> {
        let words =
            self.names.iter().filter(|name| number(name).is_none() && !plain(name).is_empty());
        let mut alike = groups(words.map(String::as_str), |name| plain(&category(name)));
        alike.retain(|names| names.len() > 1);
        let quoted =
            |names: &Vec<String>| listed(names.iter().map(|it| format!("{it:?}")), " and ");
        let remarks = [
            ("taken as one class: ", &self.merged),
            ("these labels look alike, but are separate classes: ", &alike),
        ];
        let made = remarks.into_iter().filter(|(_, sets)| !sets.is_empty());
        made.map(|(start, sets)| start.to_owned() + &listed(sets.iter().map(quoted), "; "))
            .chain(self.placeholders().map(|name| {
                format!("the label {name:?} is taken as a class; if it means that an item has no label, leave those labels blank")
            }))
            .collect()
    }

    fn placeholders(&self) -> impl Iterator<Item = &String> {
        // Beside 1 alone, -1 is a class.
        let is_only_negative = |name: &String| {
            let negative = self.names.iter().filter(|it| number(it).is_some_and(|it| it < 0.0));
            negative.eq([name]) && self.names.iter().any(|it| it != name && it != "1")
        };
        self.names
            .iter()
            .filter(move |name| PLACEHOLDERS.contains(&&*plain(name)) || is_only_negative(name))
    }
}

/// The names that share each key, in their own order.
fn groups<'a>(
    names: impl IntoIterator<Item = &'a str>,
    key: fn(&str) -> String,
) -> Vec<Vec<String>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    names.into_iter().for_each(|name| groups.entry(key(name)).or_default().push(name.to_owned()));
    groups.into_values().collect()
}
