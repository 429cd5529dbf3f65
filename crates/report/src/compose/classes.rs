//! Each class's sub-classes, and the items that belong to none.

use std::collections::BTreeMap;

use super::gallery::Gallery;
use crate::Results;
use crate::contents::{Class, Neuron};

const TYPICAL: usize = 8;
const BORDERLINE: usize = 4;
/// With many neurons each shows fewer items, so that all together show about this many.
const SHOWN: usize = 2400;
const SUSPECTS: usize = 60;
/// Above this ground probability an item is suspect, even if no other class claims it.
const FOREIGN: f32 = 0.9;
/// The fine classes that are listed for one class: its commonest.
const FINE_CLASSES: usize = 24;

impl Results<'_> {
    pub(super) fn classes(&self, members: &[Vec<usize>], gallery: &mut Gallery) -> Vec<Class> {
        let each = (SHOWN / members.len()).clamp(1, TYPICAL + BORDERLINE);
        let is_shown = |neuron: usize| neuron < SHOWN;
        let mut neuron = |id: usize, is_alone: bool, listed: &[String]| {
            let items = &members[id];
            let shown = if is_shown(id) { each.min(items.len()) } else { 0 };
            let borderline = shown * BORDERLINE / (TYPICAL + BORDERLINE);
            let (typical, rest) = items.split_at(shown - borderline);
            // A neuron that is alone in its class is sure of everything, so its weakest stand in.
            let mut rest: Vec<_> = rest.iter().rev().copied().collect();
            if !is_alone {
                rest.sort_by(|&a, &b| {
                    self.placements[a].confidence.total_cmp(&self.placements[b].confidence)
                });
            }
            Neuron {
                items: items.len(),
                errors: items.iter().filter(|&&item| self.is_misread(item)).count(),
                stability: self.stability.get(id).copied(),
                typical: gallery.add_all(typical),
                borderline: gallery.add_all(&rest[..borderline]),
                fine: self
                    .fine_counts(items)
                    .into_iter()
                    .filter(|it| listed.contains(&it.0))
                    .collect(),
            }
        };
        let class = |(class, (name, range)): (usize, (&String, std::ops::Range<usize>))| Class {
            name: name.clone(),
            alternatives: self.alternatives.get(class).cloned().unwrap_or_default(),
            doubt: self.doubts.iter().find(|it| it.0 == class).map(|it| it.1.clone()),
            neurons: {
                let commonest = self.fine_counts(&members[range.clone()].concat()).into_iter();
                let listed: Vec<_> = commonest.take(FINE_CLASSES).map(|it| it.0).collect();
                range.clone().map(|id| neuron(id, range.len() == 1, &listed)).collect()
            },
        };
        self.labels.names().iter().zip(self.groups.ranges()).enumerate().map(class).collect()
    }

    /// The likeliest of the items that the ground state or another class claims, and their number.
    pub(super) fn suspects(&self, gallery: &mut Gallery) -> (Vec<usize>, usize) {
        let ground = |item: usize| self.placements[item].ground;
        let mut items: Vec<_> = (0..self.placements.len())
            .filter(|&it| self.is_misread(it) || ground(it) > FOREIGN)
            .collect();
        items.sort_by(|&a, &b| ground(b).total_cmp(&ground(a)));
        (gallery.add_all(&items[..items.len().min(SUSPECTS)]), items.len())
    }

    fn is_misread(&self, item: usize) -> bool {
        self.placements[item].predicted != self.labels.ids()[item]
    }

    fn fine_counts(&self, items: &[usize]) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::new();
        for label in items.iter().filter_map(|&item| *self.fine.get(item)?) {
            *counts.entry(label).or_insert(0) += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        counts.into_iter().map(|(label, count)| (label.into(), count)).collect()
    }
}
