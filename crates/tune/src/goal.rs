//! Where one round pulls each item.

use gsmax_analysis::{Rows, members, nearest_among, shuffled};
use gsmax_core::rng::Rng;
use gsmax_search::Example;
use rayon::prelude::*;

/// An item's farthest neighbour weighs so many times less than the nearest. Studied.
const FALL: f32 = 5.0;
/// An item is pushed away from so many others.
const OTHERS: usize = 4096;

pub struct Goal {
    /// What is taken from the features before they are scaled to a length of 1.
    pub mean: Vec<f32>,
    /// For each item, the mean direction of its neighbours.
    pub targets: Vec<f32>,
    /// The directions of some items.
    pub others: Vec<f32>,
}

impl Goal {
    /// For the `trusted` items, from the `features` that all had last. Neighbours are those whose `points`
    /// are nearest, and `reaches` has their number in each class.
    pub fn new(
        [features, points]: [Rows; 2],
        labels: &[u32],
        trusted: &[u32],
        reaches: &[usize],
        examples: &[Example],
        rng: Rng,
    ) -> Self {
        let (mean, origin, width) = (features.mean(), points.mean(), features.width());
        let directions = features.directions(&Vec::from_iter(0..labels.len() as u32), &mean);
        let direction = |item: u32| &directions[item as usize * width..][..width];
        let of_class = |(class, places): (usize, Vec<u32>)| {
            let items: Vec<_> = places.iter().map(|&at| trusted[at as usize]).collect();
            let reach = reaches[class].min(items.len() - 1).max(1);
            let nearest = nearest_among(points, &origin, &items, &items, reach);
            let target = |weights: Vec<(u32, f32)>| {
                let (mut sum, total) =
                    (vec![0.0; width], weights.iter().map(|it| it.1).sum::<f32>());
                for (other, weight) in weights {
                    let share = weight / total;
                    sum.iter_mut().zip(direction(other)).for_each(|(sum, it)| *sum += share * it);
                }
                sum
            };
            let targets: Vec<_> = mutual(&items, &nearest).into_par_iter().map(target).collect();
            items.into_iter().zip(targets)
        };
        let classes = members(&Vec::from_iter(trusted.iter().map(|&it| labels[it as usize])));
        let mut targets = vec![0.0; directions.len()];
        for (item, target) in
            classes.into_par_iter().map(of_class).collect::<Vec<_>>().into_iter().flatten()
        {
            targets[item as usize * width..][..width].copy_from_slice(&target);
        }
        // An example is also drawn to its fellows, as strongly as to its neighbours.
        for kind in examples.chunk_by(|a, b| a.kind == b.kind) {
            for (own, fellow) in kind.iter().flat_map(|own| kind.iter().map(move |it| (own, it))) {
                let (share, target) =
                    (0.5 / kind.len() as f32, &mut targets[own.item as usize * width..][..width]);
                let pull = |(sum, (it, own)): (&mut f32, (&f32, &f32))| *sum += share * (it - own);
                let before = target.to_vec();
                target.iter_mut().zip(direction(fellow.item).iter().zip(&before)).for_each(pull);
            }
        }
        let others = shuffled(trusted, OTHERS, rng).into_iter().flat_map(direction);
        Self {
            mean: mean.iter().map(|&it| it as f32).collect(),
            others: others.copied().collect(),
            targets,
        }
    }
}

/// For each of some `items`, in rising order, itself and those of its `nearest` that have it among
/// theirs, with weights that fall with both ranks. So a small sub-class is not drawn into a large one.
fn mutual(items: &[u32], nearest: &[u32]) -> Vec<Vec<(u32, f32)>> {
    let reach = nearest.len() / items.len();
    let ranked = |near: &[u32]| {
        let mut ranks: Vec<_> = near.iter().copied().zip(1u16..).collect();
        ranks.sort_unstable();
        ranks
    };
    let ranks: Vec<_> = nearest.par_chunks(reach).map(ranked).collect();
    let weights = |(&item, own): (&u32, &Vec<(u32, u16)>)| {
        let weight = |&(other, rank): &(u32, u16)| {
            let theirs = &ranks[items.binary_search(&other).ok()?];
            let back = theirs[theirs.binary_search_by_key(&item, |it| it.0).ok()?].1;
            Some((other, FALL.powf(-f32::from(rank + back) / (2 * reach) as f32)))
        };
        own.iter().filter_map(weight).chain([(item, 1.0)]).collect()
    };
    items.par_iter().zip(&ranks).map(weights).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_neighbour_counts_only_if_it_is_mutual() {
        // Both others are nearest to 7, which is nearest to 3.
        let weights = mutual(&[3, 7, 9], &[7, 3, 7]);
        let near = FALL.recip();
        assert_eq!(weights, [vec![(7, near), (3, 1.0)], vec![(3, near), (7, 1.0)], vec![(9, 1.0)]]);
    }
}
