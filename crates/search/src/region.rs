//! Where some items of a class lie, so that new ones can be told to lie there too.

use gsmax_analysis::Rows;
use gsmax_analysis::matrix::{dot, scale_to_unit_length};

/// A cone in a layer's space, around the way from a class's mean to that of some of its items.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    /// The class's mean, and then the cone's axis.
    pub rows: Vec<f32>,
    /// The least cosine with that.
    pub edge: f32,
}

impl Region {
    /// The one that best tells the `points` of a class that are `inside` from its others.
    pub fn fit(points: Rows, inside: &[u32]) -> Self {
        let (origin, width) = (points.mean(), points.width());
        let mut axis = vec![0.0; width];
        for direction in points.directions(inside, &origin).chunks(width) {
            axis.iter_mut().zip(direction).for_each(|(sum, it)| *sum += it);
        }
        scale_to_unit_length(&mut axis);
        let mut region =
            Self { rows: origin.iter().map(|&it| it as f32).chain(axis).collect(), edge: 1.0 };
        let mut ranked: Vec<_> = points.iter().map(|point| (region.cosine(point), false)).collect();
        inside.iter().for_each(|&item| ranked[item as usize].1 = true);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut found, mut best) = (0, 0.0);
        for (at, &(cosine, is_inside)) in ranked.iter().enumerate() {
            found += usize::from(is_inside);
            let overlap = found as f32 / (at + 1 + inside.len()) as f32;
            if overlap > best {
                (best, region.edge) =
                    (overlap, cosine.midpoint(ranked.get(at + 1).map_or(-1.0, |it| it.0)));
            }
        }
        region
    }

    /// Whether it holds one of a layer's [points](crate::Layer::points).
    pub fn holds(&self, point: &[f32]) -> bool {
        self.rows.len() == 2 * point.len() && self.cosine(point) >= self.edge
    }

    fn cosine(&self, point: &[f32]) -> f32 {
        let (origin, axis) = self.rows.split_at(point.len());
        let mut direction: Vec<_> =
            point.iter().zip(origin).map(|(it, origin)| it - origin).collect();
        scale_to_unit_length(&mut direction);
        dot(&direction, axis)
    }
}
