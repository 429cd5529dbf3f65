//! What a tuning takes from the first search.

use gsmax_analysis::Rows;
use gsmax_analysis::matrix::{part_means, scale_to_unit_length};
use gsmax_core::Groups;
use gsmax_search::Subclasses;

/// An item has so many neighbours for each item of its class's larger sub-classes. Studied.
const REACH: f64 = 0.7;
/// A count that was found tends to cut some sub-classes in two, so its parts are too small by this. Studied.
const FOUND_TOO_FINE: f64 = 1.6;
/// So do counts that were asked for, the more the fewer the items support, but by no more than this. Studied.
const ASKED_TOO_FINE: f64 = 2.0;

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
    let supported: usize = found.support.iter().map(|it| it.count.max(1)).sum();
    let excess = (sizes.len() as f64 / supported as f64).powi(2).clamp(1.0, ASKED_TOO_FINE);
    let reach = |(class, neurons): (usize, std::ops::Range<usize>)| {
        let too_fine = if asked[class].is_some() { excess } else { FOUND_TOO_FINE };
        // The large parts must not fall apart, and a small one is safe among mutual neighbours.
        let moment = |power| sizes[neurons.clone()].iter().map(|it| it.powi(power)).sum::<f64>();
        ((REACH * too_fine * (moment(5) / moment(1)).powf(0.25)) as usize).max(3)
    };
    found.layer.groups().ranges().enumerate().map(reach).collect()
}
