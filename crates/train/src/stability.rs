//! How far to trust a trained network's sub-classes, without any fine labels.

use gsmax_analysis::{Centres, Placement, Rows, stability};
use gsmax_core::Groups;
use gsmax_core::rng::Rng;

const ATTEMPTS: u64 = 8;

/// For each neuron, how nearly k-means finds its items again in the network's `features`. One that has no
/// items, or all of its class's, has no figure.
pub(crate) fn of_neurons(
    features: Rows,
    placements: &[Placement],
    groups: &Groups,
    rng: Rng,
) -> Vec<Option<f32>> {
    let (members, mut all) = (Placement::members(placements, groups), vec![None; groups.width()]);
    for class in groups.ranges() {
        let alive: Vec<_> = class.filter(|&neuron| !members[neuron].is_empty()).collect();
        if alive.len() < 2 {
            continue;
        }
        let (mut points, mut parts) = (Vec::new(), Vec::new());
        for (part, &neuron) in alive.iter().enumerate() {
            points.extend(members[neuron].iter().flat_map(|&item| features.row(item)));
            parts.resize(parts.len() + members[neuron].len(), part);
        }
        let attempt = |attempt| {
            Centres::fit(&points, features.width(), alive.len(), 1, rng.fork(attempt))
                .nearest(&points)
        };
        let found = stability(&parts, &Vec::from_iter((0..ATTEMPTS).map(attempt)));
        alive.iter().zip(found).for_each(|(&neuron, own)| all[neuron] = Some(own));
    }
    all
}
