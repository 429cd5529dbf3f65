//! Items as directions from the mean of all, in their own features.
//!
//! The layer's metric was fitted to the very items that it searched, so it makes those look nearer to their
//! sub-classes than new ones. This space has not fitted the items that set the bar for what is new.

use gsmax_analysis::Rows;
use gsmax_analysis::matrix::{PANEL_ROWS, squared_length};
use rayon::prelude::*;

use crate::Layer;
use crate::points::Points;
use crate::polar::{Polar, USUAL_SQUARE};

/// Real sets gain nothing from an item's length. This much of it shows one that lies far out.
const POLAR: Polar = Polar(0.3);
/// So many items stand for a sub-class, or for all.
const SAMPLE: usize = 512;

#[derive(Clone, Copy)]
pub struct Bearings<'a> {
    pub layer: &'a Layer,
    /// A square matrix that the centred features are first multiplied by, unless it is empty.
    pub evening: &'a [f32],
    /// What brings the centred features to their usual length.
    pub scale: f32,
}

impl<'a> Bearings<'a> {
    pub fn fit(layer: &'a Layer, evening: &'a [f32], features: Rows) -> Self {
        let unscaled = Self { layer, evening, scale: 1.0 };
        let points = unscaled.offsets(features, &sample(&Vec::from_iter(0..features.len())));
        let square = squared_length(&points.values) / points.len() as f32;
        Self { scale: (USUAL_SQUARE / square.max(1e-20)).sqrt(), ..unscaled }
    }

    pub fn of(self, features: Rows, items: &[u32]) -> Points {
        POLAR.apply(&self.offsets(features, items))
    }

    fn offsets(self, features: Rows, items: &[u32]) -> Points {
        let points = self.layer.space.centring.apply(features, items).scaled(self.scale);
        if self.evening.is_empty() { points } else { points.times(self.evening) }
    }

    /// The mean of each sub-class, from a [`sample`] of its `members`.
    pub fn means(self, features: Rows, members: &[Vec<usize>]) -> Points {
        let means: Vec<_> =
            members.par_iter().map(|items| self.of(features, &sample(items)).mean()).collect();
        Points::stacked(means.into_iter())
    }

    /// What `each` gives for the items, a panel of them at a time.
    pub fn map<T: Send>(
        self,
        features: Rows,
        each: impl Fn(&[u32], Points) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let items = Vec::from_iter(0..features.len() as u32);
        items
            .par_chunks(PANEL_ROWS)
            .flat_map_iter(|items| each(items, self.of(features, items)))
            .collect()
    }
}

/// Some of the `items`, from end to end.
pub fn sample(items: &[usize]) -> Vec<u32> {
    items.iter().step_by(items.len().div_ceil(SAMPLE).max(1)).map(|&it| it as u32).collect()
}
