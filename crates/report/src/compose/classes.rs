//! Each class's sub-classes, the items that belong to none, and those that a classifier gets wrong.

use std::collections::BTreeMap;

use gsmax_analysis::Halves;

use super::gallery::Gallery;
use crate::Results;
use crate::contents::{Class, FOREIGN, Failures, MAX_LISTED, Neuron};

const TYPICAL: usize = 8;
const BORDERLINE: usize = 4;
/// With many neurons each features fewer items, so that all together feature about this many.
const FEATURED: usize = 2400;
const FEATURED_SUSPECTS: usize = 500;
const FEATURED_OF_SLICE: usize = 16;

impl Results<'_> {
    /// Features each neuron's most typical items, and those that it is least sure of.
    pub(super) fn feature(&self, members: &[Vec<usize>], gallery: &mut Gallery) {
        let each = (FEATURED / members.len()).clamp(1, TYPICAL + BORDERLINE);
        let borderline = each * BORDERLINE / (TYPICAL + BORDERLINE);
        for items in members.iter().take(FEATURED) {
            let mut listed: Vec<_> =
                items.iter().copied().filter(|&item| gallery.has(item)).collect();
            gallery.places(&listed, each - borderline);
            listed.reverse();
            let rounded = |&item: &usize| (self.placements[item].confidence * 1e3).round() as u32;
            listed.sort_by_key(rounded);
            gallery.places(&listed, borderline);
        }
    }

    /// The `gallery` is complete.
    pub(super) fn classes(&self, members: &[Vec<usize>], gallery: &Gallery) -> Vec<Class> {
        let neuron = |id: usize, class: usize| {
            let (mut parts, mut fine) = (vec![[0; 2]; Halves::PARTS], BTreeMap::<_, usize>::new());
            for &item in &members[id] {
                let [items, errors] = &mut parts[usize::from(self.placements[item].part)];
                (*items, *errors) = (*items + 1, *errors + usize::from(self.is_misread(item)));
                if let Some(&Some(label)) = self.fine.get(item).filter(|_| !gallery.has(item)) {
                    *fine.entry(label.to_owned()).or_default() += 1;
                }
            }
            let words = self.describer.into_iter().flat_map(|describer| {
                [0..4, 0..2, 2..4, 0..1, 1..2, 2..3, 3..4].map(|parts| {
                    let own = members[id]
                        .iter()
                        .copied()
                        .filter(|&it| parts.contains(&self.placements[it].part));
                    describer.phrases(&Vec::from_iter(own), class)
                })
            });
            let (number, stability) = (self.numbers[id], self.stability.get(id).copied());
            Neuron {
                number,
                parts,
                stability,
                fine: fine.into_iter().collect(),
                words: words.collect(),
            }
        };
        let class = |(class, (name, range)): (usize, (&String, std::ops::Range<usize>))| Class {
            name: name.clone(),
            alternatives: self.alternatives.get(class).cloned().unwrap_or_default(),
            doubt: self.doubts.iter().find(|it| it.0 == class).map(|it| it.1.clone()),
            neurons: range.map(|id| neuron(id, class)).collect(),
        };
        self.labels.names().iter().zip(self.groups.ranges()).enumerate().map(class).collect()
    }

    /// The items that the ground state or another class claims, the likeliest first, and their number.
    pub(super) fn suspects(&self, gallery: &mut Gallery) -> (Vec<usize>, usize) {
        let ground = |item: usize| self.placements[item].ground;
        let mut items: Vec<_> = (0..self.placements.len())
            .filter(|&it| self.is_misread(it) || ground(it) > FOREIGN)
            .collect();
        items.sort_by(|&a, &b| ground(b).total_cmp(&ground(a)));
        let most = if self.placements.len() > MAX_LISTED { MAX_LISTED / 4 } else { items.len() };
        (gallery.places(&items[..items.len().min(most)], FEATURED_SUSPECTS), items.len())
    }

    /// All but the guesses, which wait until the `gallery` is complete.
    pub(super) fn failures(&self, gallery: &mut Gallery) -> Option<Failures> {
        let found = self.failures.as_ref()?.0.clone();
        let (each, most) =
            (found.slices.iter().map(|it| &it.members[..]), MAX_LISTED / found.slices.len().max(1));
        let members = each
            .clone()
            .map(|items| gallery.places(&items[..items.len().min(most)], FEATURED_OF_SLICE))
            .collect();
        let words = each
            .filter_map(|items| {
                Some(self.describer?.phrases(items, self.labels.ids()[items[0]] as usize))
            })
            .collect();
        Some(Failures { found, members, words, guesses: Vec::new() })
    }

    fn is_misread(&self, item: usize) -> bool {
        self.placements[item].predicted != self.labels.ids()[item]
    }
}
