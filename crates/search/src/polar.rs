//! Points as a direction of length 1, followed by the logarithm of their length.
//!
//! It is mostly the direction that tells embeddings apart. The length keeps clusters that lie on one
//! ray from merging.

use gsmax_analysis::matrix::{dot, squared_length};

use crate::points::Points;

/// The squared length of a whitened point with all the axes that a space may have.
pub const USUAL_SQUARE: f32 = 256.0;

/// The weight of the log length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Polar(pub f32);

impl Polar {
    /// How much wider a point becomes.
    pub const ADDED_COLUMNS: usize = 2;

    /// The weight at which the length varies as much as each other column does, given how points
    /// spread within their clusters at a weight of 1.
    pub fn fit(residuals: &Points) -> Self {
        let (last, mut across, mut along) = (residuals.width - 1, 0.0, f32::MIN_POSITIVE);
        for row in residuals.rows() {
            across += squared_length(&row[..last]) / last as f32;
            along += row[last] * row[last];
        }
        Self((across / along).sqrt().clamp(0.1, 1.5))
    }

    pub fn apply(self, points: &Points) -> Points {
        let height = height(points.width);
        let width = points.width + Self::ADDED_COLUMNS;
        let mut values = Vec::with_capacity(points.len() * width);
        for row in points.rows() {
            let square = squared_length(row) + height * height;
            let inverse = square.sqrt().recip();
            values.extend(row.iter().chain([&height]).map(|value| value * inverse));
            values.push(self.0 * 0.5 * (square / USUAL_SQUARE).ln());
        }
        Points { values, width }
    }

    /// From a gradient at the polar form of `point` to one at the point.
    pub fn pull_back(self, point: &[f32], gradient: &[f32]) -> Vec<f32> {
        let (width, height) = (point.len(), height(point.len()));
        let length = (squared_length(point) + height * height).sqrt();
        let outward = (dot(point, &gradient[..width]) + height * gradient[width]) / length;
        let radial = (self.0 * gradient[width + 1] - outward) / length;
        point.iter().zip(gradient).map(|(x, slope)| (slope + radial * x) / length).collect()
    }
}

/// Directions are taken from this far off the axes, since they change wildly near the origin. Only
/// with few axes do points come near it.
fn height(axes: usize) -> f32 {
    (USUAL_SQUARE / axes as f32).sqrt()
}
