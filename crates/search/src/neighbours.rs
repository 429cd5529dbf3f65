//! Each point's nearest others, which a draft smooths over and the layer keeps together.

use crate::points::Points;

/// An item further than this many times the squared distance of the third nearest is no neighbour.
/// So a small, distinct sub-class is not tied to those around it.
const REACH: f32 = 5.0;
/// Enough for any part of the points that a draft takes.
const LISTED: usize = 40;

/// For each point, its neighbours, nearest first.
pub struct Neighbours(pub Vec<Vec<usize>>);

impl Neighbours {
    pub fn new(points: &Points) -> Self {
        let near = |found: Vec<(f32, usize)>| {
            let reach = found.get(2).map_or(f32::MAX, |third| REACH * third.0.max(1e-6));
            found.into_iter().take_while(|it| it.0 <= reach).map(|it| it.1).collect()
        };
        Self(points.neighbours(LISTED).into_iter().map(near).collect())
    }

    /// For every point, up to `count` neighbours among `kept`, as places in that list.
    pub fn among(&self, kept: &[usize], count: usize) -> Self {
        let mut places = vec![None; self.0.len()];
        kept.iter().enumerate().for_each(|(place, &point)| places[point] = Some(place));
        let near = |all: &Vec<usize>| all.iter().filter_map(|&it| places[it]).take(count).collect();
        Self(self.0.iter().map(near).collect())
    }

    /// Up to `count` of one point's.
    pub fn of(&self, point: usize, count: usize) -> &[usize] {
        &self.0[point][..count.min(self.0[point].len())]
    }
}
