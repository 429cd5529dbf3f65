//! What a tuning takes from the first search.

use gsmax_analysis::Rows;
use gsmax_analysis::matrix::part_means;
use gsmax_core::Groups;
use gsmax_search::Subclasses;

use crate::sample::scale_to_unit_length;

/// An item has so many neighbours for each item of its class's larger sub-classes. Studied.
const REACH: f64 = 0.85;
/// A count that was found tends to cut some sub-classes in two, so its parts are too small by this. Studied.
const FOUND_TOO_FINE: f64 = 1.35;
/// So does a count that was asked for, if the items support fewer, but by no more than this. Studied.
const ASKED_TOO_FINE: f64 = 1.7;

/// A GSMax layer's neurons, with a direction for each.
pub struct Neurons {
    pub groups: Groups,
    pub directions: Vec<f32>,
}

/// At the centres of what was `found` in these `features`.
pub fn neurons(features: Rows, found: &Subclasses) -> Neurons {
    let groups = found.layer.groups().clone();
    let parts: Vec<_> = found.placements.iter().map(|it| it.subclass as usize).collect();
    let items = features.directions(&Vec::from_iter(0..features.len() as u32), &features.mean());
    let (mut directions, _) = part_means(&items, features.width(), &parts, groups.width());
    directions.chunks_mut(features.width()).for_each(scale_to_unit_length);
    Neurons { groups, directions }
}

/// How many neighbours suit the items of each class, whose count may have been `asked` for.
pub fn reaches(found: &Subclasses, asked: &[Option<usize>]) -> Vec<usize> {
    let mut sizes = vec![0f64; found.layer.groups().width()];
    found.placements.iter().for_each(|it| sizes[it.subclass as usize] += 1.0);
    let reach = |(class, neurons): (usize, std::ops::Range<usize>)| {
        let too_fine = asked[class].map_or(FOUND_TOO_FINE, |asked| {
            (asked as f64 / found.support[class].count as f64).clamp(1.0, ASKED_TOO_FINE)
        });
        // The large parts must not fall apart, and a small one is safe among mutual neighbours.
        let moment = |power| sizes[neurons.clone()].iter().map(|it| it.powi(power)).sum::<f64>();
        ((REACH * too_fine * (moment(5) / moment(1)).powf(0.25)) as usize).max(3)
    };
    found.layer.groups().ranges().enumerate().map(reach).collect()
}
