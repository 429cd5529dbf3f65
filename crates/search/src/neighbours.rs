//! Each point's nearest others, which a draft smooths over and the layer keeps together.

use crate::points::Points;

/// An item further than this many times the squared distance of the third nearest is no neighbour.
/// So a small, distinct sub-class is not tied to those around it. Studied.
const REACH: f32 = 5.0;

/// For each point, its neighbours, nearest first.
pub struct Neighbours(pub Vec<Vec<usize>>);

impl Neighbours {
    pub fn new(points: &Points, count: usize) -> Self {
        let near = |found: Vec<(f32, usize)>| {
            let reach = found.get(2).map_or(f32::MAX, |third| REACH * third.0.max(1e-6));
            found.into_iter().take_while(|it| it.0 <= reach).map(|it| it.1).collect()
        };
        Self(points.neighbours(count).into_iter().map(near).collect())
    }
}
