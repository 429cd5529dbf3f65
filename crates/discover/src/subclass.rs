//! Each sub-class of a search, as its edits leave it.

use std::collections::BTreeMap;

use gsmax_analysis::Placement;
use gsmax_data::{Items, Numbering};
use gsmax_edits::Edits;
use gsmax_report::{Describer, FEWEST_JUDGED};
use serde::Serialize;

const TYPICAL_CHARACTERS: usize = 70;

/// A sub-class.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Subclass {
    /// Its number in `assignments.csv`.
    pub subclass: u32,
    /// What it is called, if anything.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The words or the columns in which its items differ most from the rest of their class.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set_apart_by: Vec<String>,
    /// How many of the searched items it has.
    pub items: usize,
    /// From 0 to 1: how nearly other seeds, on other items, find the same sub-class. For a class
    /// that is left whole, it is how sure the search is that it has no parts. One that has
    /// fewer than six items, or that the user has split, has none.
    pub stability: Option<f32>,
    /// The name of its most typical item.
    pub typical: Option<String>,
    /// The start of that item, if it is a text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typical_text: Option<String>,
    /// If fine labels were given, its commonest one and that one's fraction of it.
    pub mostly: Option<(String, f64)>,
}

/// What the sub-classes are listed from.
pub(crate) struct Listing<'a> {
    pub items: &'a Items,
    pub classes: &'a Numbering,
    /// Of all the items, with the edits.
    pub placements: &'a [Placement],
    pub edits: &'a Edits,
    /// Of each neuron.
    pub stability: &'a [f32],
    pub describer: Option<&'a Describer>,
}

impl Listing<'_> {
    /// Each class's sub-classes, in the order of their neurons.
    pub fn by_class(&self) -> Vec<Vec<Subclass>> {
        let Self { items, classes, placements, edits, describer, .. } = *self;
        let (searched, truths) = (classes.labelled(), Numbering::new(items.truths()));
        let stability: Vec<_> = self.stability.iter().copied().map(Some).collect();
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for (at, &item) in searched.iter().enumerate() {
            members.entry(placements[item].subclass).or_default().push(at);
        }
        let mut edited: Vec<_> = edits.subclasses().collect();
        edited.sort_by_cached_key(|it| it.pieces());

        let mut all = vec![Vec::new(); classes.names().len()];
        for subclass in edited {
            let mut own = members.remove(&subclass.number).unwrap_or_default();
            let logit = |at: usize| placements[searched[at]].logit;
            own.sort_by(|&a, &b| logit(b).total_cmp(&logit(a)));
            let typical = own.first().map(|&at| searched[at]);
            let description = describer.map(|it| it.describe(&own, subclass.class));
            all[subclass.class].push(Subclass {
                subclass: subclass.number,
                name: subclass.name.clone(),
                set_apart_by: description.unwrap_or_default().phrases,
                items: own.len(),
                stability: subclass.stability(&stability).filter(|_| own.len() >= FEWEST_JUDGED),
                typical: typical.map(|item| items.ids().cell(item).into()),
                typical_text: typical.and_then(|item| items.excerpt(item, TYPICAL_CHARACTERS)),
                mostly: commonest(own.iter().filter_map(|&at| truths.name(searched[at]))),
            });
        }
        all
    }
}

/// The commonest of some labels, and its share of them.
fn commonest<'a>(labels: impl Iterator<Item = &'a str>) -> Option<(String, f64)> {
    let mut counts = BTreeMap::<_, usize>::new();
    labels.for_each(|label| *counts.entry(label).or_default() += 1);
    let (&label, &count) = counts.iter().rev().max_by_key(|it| it.1)?;
    Some((label.into(), count as f64 / counts.values().sum::<usize>() as f64))
}
