//! Which of some phrases says best what a group of texts means, by the encoder that made their features.

use std::collections::HashMap;

use gsmax_analysis::matrix::{add_scaled, dot, part_means, scale_to_unit_length};
use gsmax_analysis::{Halves, Placement, Rows};
use gsmax_core::Groups;

/// So much of a phrase's cosine with the nearest sibling is taken from that with its own group.
const RIVALRY: f32 = 0.5;
/// So much of the logarithm of its uses is added. Both were chosen on CLINC150's training texts.
const CURRENCY: f32 = 0.02;
/// So many items stand for a quarter of a sub-class.
const SAMPLE: usize = 64;

/// Directions from the mean of a run's items.
#[derive(Debug)]
pub struct Meanings {
    groups: Groups,
    width: usize,
    phrases: HashMap<String, Vec<f32>>,
    /// Each item's quarter. Those are numbered through, neuron after neuron.
    quarters: Vec<usize>,
    /// The mean of each quarter's items, and their number.
    means: Vec<(Vec<f32>, usize)>,
}

impl Meanings {
    /// For items with these `features` and `placements`, among neurons in these `groups`. Each of the `phrases`
    /// has a row among `theirs`.
    pub fn new(
        features: Rows,
        placements: &[Placement],
        groups: &Groups,
        phrases: Vec<String>,
        theirs: Rows,
    ) -> Self {
        let (origin, width) = (features.mean(), features.width());
        let quarters: Vec<_> = placements
            .iter()
            .map(|it| it.subclass as usize * Halves::PARTS + usize::from(it.part))
            .collect();
        let mut members = vec![Vec::new(); groups.width() * Halves::PARTS];
        quarters.iter().zip(0..).for_each(|(&quarter, item)| members[quarter].push(item));
        let mean = |items: Vec<u32>| {
            let some: Vec<_> =
                items.iter().copied().step_by(items.len().div_ceil(SAMPLE).max(1)).collect();
            let directions = features.directions(&some, &origin);
            (part_means(&directions, width, &vec![0; some.len()], 1).0, items.len())
        };
        let directions = theirs.directions(&Vec::from_iter(0..theirs.len() as u32), &origin);
        let phrases = phrases.into_iter().zip(directions.chunks(width).map(Vec::from)).collect();
        Self {
            groups: groups.clone(),
            width,
            phrases,
            quarters,
            means: members.into_iter().map(mean).collect(),
        }
    }

    /// Those that it knows of some `phrases` with their uses, each after its score for some `items` of a class, the best first.
    pub(crate) fn ranked(
        &self,
        phrases: Vec<(String, usize)>,
        items: &[usize],
        class: usize,
    ) -> Vec<(f32, String)> {
        let mut counts = HashMap::<_, usize>::new();
        items.iter().for_each(|&item| *counts.entry(self.quarters[item]).or_default() += 1);
        let quarters_of = |neuron: usize| neuron * Halves::PARTS..(neuron + 1) * Halves::PARTS;
        let all = self.groups.range(class).flat_map(quarters_of);
        let own = self.direction(all.filter_map(|quarter| Some((quarter, *counts.get(&quarter)?))));
        // Of a sub-class that the items have a part of, the rest is a sibling.
        let sibling = |neuron| {
            let rest =
                quarters_of(neuron).filter(|it| !counts.contains_key(it) && self.means[*it].1 > 0);
            self.direction(rest.map(|quarter| (quarter, self.means[quarter].1)))
        };
        let siblings: Vec<_> = self.groups.range(class).map(sibling).collect();
        let scored = |(phrase, count): (String, usize)| {
            let meaning = self.phrases.get(&phrase)?;
            let rival = siblings.iter().map(|it| dot(it, meaning)).fold(0.0, f32::max);
            Some((dot(&own, meaning) - RIVALRY * rival + CURRENCY * (count as f32).ln(), phrase))
        };
        let mut ranked: Vec<_> = phrases.into_iter().filter_map(scored).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    }

    /// That of so many items from each of some quarters.
    fn direction(&self, quarters: impl Iterator<Item = (usize, usize)>) -> Vec<f32> {
        let mut sum = vec![0.0; self.width];
        quarters.for_each(|(quarter, count)| {
            add_scaled(&mut sum, &self.means[quarter].0, count as f32)
        });
        scale_to_unit_length(&mut sum);
        sum
    }
}
