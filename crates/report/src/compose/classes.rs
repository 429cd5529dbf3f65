//! Each class's sub-classes, the items that belong to none, and those that a classifier gets wrong.

use std::collections::BTreeMap;
use std::ops::Range;

use gsmax_analysis::Halves;
use gsmax_edits::PIECES;

use super::gallery::Gallery;
use crate::Results;
use crate::contents::{Class, FOREIGN, Failures, MAX_LISTED, Neuron};
use crate::describe::Description;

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
        let mut parts = vec![[[0; 2]; Halves::PARTS]; members.len()];
        for item in 0..self.len() {
            let placed = self.placement(item);
            let [items, errors] = &mut parts[placed.subclass as usize][usize::from(placed.part)];
            let is_misread = item < self.placements.len() && self.is_misread(item);
            (*items, *errors) = (*items + 1, *errors + usize::from(is_misread));
        }
        let neuron = |id: usize, class: usize| {
            let mut fine = BTreeMap::<_, usize>::new();
            for &item in members[id].iter().filter(|&&item| !gallery.has(item)) {
                if let Some(&Some(label)) = self.fine.get(item) {
                    *fine.entry(label.to_owned()).or_default() += 1;
                }
            }
            let pieces = self.describe_pieces(&members[id], class);
            // The halves of one piece stand side by side in that list.
            let name = |piece: usize| match piece {
                0 => pieces[0].name(),
                _ => pieces[piece].name_beside(&pieces[((piece - 1) ^ 1) + 1]),
            };
            Neuron {
                number: self.numbers[id],
                parts: parts[id].into(),
                stability: self.stability[id],
                fine: fine.into_iter().collect(),
                names: (0..pieces.len()).map(name).collect(),
                words: pieces.into_iter().map(|it| it.phrases).collect(),
            }
        };
        let class = |(class, (name, range)): (usize, (&String, Range<usize>))| Class {
            name: name.clone(),
            alternatives: self.alternatives.get(class).cloned().unwrap_or_default(),
            doubt: self.doubts.iter().find(|it| it.0 == class).map(|it| it.1.clone()),
            neurons: range.map(|id| neuron(id, class)).collect(),
        };
        self.labels.names().iter().zip(self.groups.ranges()).enumerate().map(class).collect()
    }

    /// One description for each of the [`PIECES`] of a neuron's items, or none at all.
    fn describe_pieces(&self, items: &[usize], class: usize) -> Vec<Description> {
        let Some(describer) = self.describer else { return Vec::new() };
        let describe = |(_, quarters): &(_, Range<usize>)| {
            let own =
                items.iter().filter(|&&it| quarters.contains(&self.placements[it].part.into()));
            describer.describe(&Vec::from_iter(own.copied()), class)
        };
        PIECES.iter().map(describe).collect()
    }

    /// The items that are foreign, or that the ground state or another class claims, the likeliest first, and their number.
    pub(super) fn suspects(&self, gallery: &mut Gallery) -> (Vec<usize>, usize) {
        let ground = |item: usize| self.placements[item].ground;
        let mut items: Vec<_> = (0..self.placements.len())
            .filter(|&it| {
                self.is_misread(it)
                    || ground(it) > FOREIGN
                    || self.foreign.binary_search(&it).is_ok()
            })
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
                Some(self.describer?.describe(items, self.labels.ids()[items[0]] as usize).phrases)
            })
            .collect();
        Some(Failures { found, members, words, guesses: Vec::new() })
    }

    fn is_misread(&self, item: usize) -> bool {
        self.placement(item).predicted != self.labels.ids()[item]
    }
}
