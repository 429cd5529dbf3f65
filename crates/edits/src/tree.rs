//! How the neurons nest in broader groups.

use serde::{Deserialize, Serialize};

use crate::subclass::QUARTERS;
use crate::{Edits, Layout};

/// The merges that lead from the neurons to their classes. Any start of them gives groups that lie inside those
/// of a longer one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree {
    /// The nearest neurons come first, whichever class they are in.
    pub forks: Vec<Fork>,
    /// How many groups the tables have, if any.
    pub groups: Option<usize>,
}

/// One merge. A group goes by its first neuron.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fork {
    /// The second group joins the first.
    pub neurons: [usize; 2],
    /// A suggested name for the result; or nothing.
    pub name: String,
}

/// A cut through a [`Tree`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Groups {
    /// Each neuron's. They are numbered from 0, class after class.
    of_neurons: Vec<u32>,
    /// Each one's first neuron, and the name of its last fork if it has any.
    heads: Vec<(usize, Option<String>)>,
}

impl Tree {
    /// Whether it can be one of these neurons.
    pub fn fits(&self, layout: &Layout) -> bool {
        let is_sound = |&Fork { neurons: [kept, gone], .. }: &Fork| {
            kept < gone && layout.classes.get(gone).is_some_and(|&it| it == layout.classes[kept])
        };
        self.forks.iter().all(is_sound)
    }

    /// Its [groups](Self::groups), or as nearly as many as it has. It [fits](Self::fits) the layout.
    pub fn cut(&self, layout: &Layout) -> Option<Groups> {
        let (neurons, count) = (layout.numbers.len(), self.groups?);
        let (mut parents, mut names) = (Vec::from_iter(0..neurons), vec![None; neurons]);
        for Fork { neurons: [kept, gone], name } in
            self.forks.iter().take(neurons.saturating_sub(count))
        {
            (parents[*gone], names[*kept]) = (*kept, Some(name.clone()));
        }
        let mut groups = Groups { of_neurons: Vec::new(), heads: Vec::new() };
        for (neuron, (parent, name)) in parents.into_iter().zip(names).enumerate() {
            if parent == neuron {
                groups.of_neurons.push(groups.heads.len() as u32);
                groups.heads.push((neuron, name));
            } else {
                groups.of_neurons.push(groups.of_neurons[parent]);
            }
        }
        Some(groups)
    }
}

impl Groups {
    /// That of a sub-class. One that was merged across groups lies in that of its first neuron.
    pub fn of(&self, subclass: u32, edits: &Edits) -> u32 {
        self.of_neurons[edits.subclasses[&subclass].quarters[0] / QUARTERS]
    }

    /// A group of one neuron is called as its sub-class is.
    pub fn name<'a>(&'a self, group: u32, edits: &'a Edits) -> &'a str {
        let (neuron, name) = &self.heads[group as usize];
        name.as_deref().unwrap_or_else(|| edits.of_subclass(edits.owner(*neuron, 0)))
    }
}
