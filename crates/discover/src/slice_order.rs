//! Puts the items that show best what a slice is about at its start.

use gsmax_analysis::matrix::{add_scaled, dot, scale_to_unit_length};
use gsmax_analysis::{Rows, first_largest, members, nearest_among};

/// So many items from a slice's middle are ranked. The others stay as they are.
const RANKED: usize = 2048;
const NEIGHBOURS: usize = 8;
/// An item's cosine with the middle gains so much of its neighbours' mean loss and of its own, and so much if it
/// is of the sub-class with most of the errors. These were chosen on planted slices in four training sets.
const AROUND: f32 = 0.5;
const OWN: f32 = 0.2;
const MAIN: f32 = 0.15;

/// What a class's items are judged by.
pub(crate) struct Judged<'a> {
    pub points: Rows<'a>,
    /// How badly the classifier does on each, from 0 to 1.
    pub losses: &'a [f32],
    pub subclasses: &'a [u32],
}

impl Judged<'_> {
    /// Some `items`, which run from the middle of their errors outward.
    pub fn ordered(&self, items: &[u32]) -> Vec<u32> {
        let (ranked, rest) = items.split_at(items.len().min(RANKED));
        let (origin, loss) = (self.points.mean(), |item: &u32| self.losses[*item as usize]);
        let (directions, width) = (self.points.directions(ranked, &origin), self.points.width());
        let mut middle = vec![0.0; width];
        directions
            .chunks(width)
            .zip(ranked)
            .for_each(|(row, item)| add_scaled(&mut middle, row, loss(item)));
        scale_to_unit_length(&mut middle);

        let parts = members(&Vec::from_iter(ranked.iter().map(|&it| self.subclasses[it as usize])));
        let blame =
            |own: &[u32]| own.iter().map(|&at| loss(&ranked[at as usize]).powi(2)).sum::<f32>();
        let main = parts[first_largest(parts.iter().map(|it| blame(&it.1)))].0 as u32;
        let nearest = nearest_among(self.points, &origin, ranked, ranked, NEIGHBOURS);
        let score = |((item, row), near): ((&u32, &[f32]), &[u32])| {
            let around = near.iter().map(loss).sum::<f32>() / NEIGHBOURS as f32;
            let is_main = self.subclasses[*item as usize] == main;
            (
                dot(row, &middle) + AROUND * around + OWN * loss(item) + MAIN * f32::from(is_main),
                *item,
            )
        };
        let mut scored: Vec<_> = ranked
            .iter()
            .zip(directions.chunks(width))
            .zip(nearest.chunks(NEIGHBOURS))
            .map(score)
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|it| it.1).chain(rest.iter().copied()).collect()
    }
}
