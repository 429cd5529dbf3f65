//! What vouches for a class's sub-classes.

use gsmax_analysis::stability;

use crate::draft::Draft;

#[derive(Debug, Clone, PartialEq)]
pub struct Witness {
    /// That the class has parts; from 1 up it has. A class that is too small has none either way.
    pub evidence: Option<f32>,
    /// The items of each rare group.
    pub rare: Vec<Vec<u32>>,
    /// The items that the drafts were taken from.
    pub items: Vec<u32>,
    pub drafts: Vec<Draft>,
    /// Whether those are of the features before a tuning.
    pub is_untuned: bool,
}

impl Witness {
    /// For each of `count` parts, its mean overlap with the nearest match in the drafts that have any
    /// of its items. `part` gives an item's.
    pub fn stability(&self, count: usize, part: impl Fn(u32) -> usize) -> Vec<f32> {
        let has_parts = self.evidence.map(|it| if it < 1.0 { it.max(0.0) / 2.0 } else { 1.0 });
        if count == 1 {
            return vec![self.evidence.map_or(0.0, |it| 1.0 - (it / 2.0).clamp(0.0, 1.0))];
        }
        // Other features may well show the same part at another level of their tree.
        let levels = if self.is_untuned { vec![count / 2, count, 2 * count] } else { vec![count] };
        let mut overlaps = vec![Vec::new(); count];
        for Draft { taken, tree, .. } in &self.drafts {
            let ours: Vec<_> = taken.iter().map(|&at| part(self.items[at])).collect();
            let found: Vec<_> =
                levels.iter().map(|&it| stability(&ours, &[tree.cut(it)])).collect();
            for (part, all) in overlaps.iter_mut().enumerate().filter(|it| ours.contains(&it.0)) {
                all.push(found.iter().map(|it| it[part]).fold(0.0, f32::max));
            }
        }
        let mean = |all: Vec<f32>| all.iter().sum::<f32>() / all.len().max(1) as f32;
        // Drafts that share most of their points can agree on a cut through noise.
        overlaps.into_iter().map(|all| mean(all).min(has_parts.unwrap_or(0.0))).collect()
    }
}
