//! The result of a search, in memory.

use std::borrow::Cow;
use std::sync::Arc;

use gsmax_analysis::Placement;
use gsmax_data::{Items, Numbering};
use gsmax_encode::Encoder;
use gsmax_run::Epoch;
use gsmax_search::{Layer, Subclasses};

use crate::{Discover, Findings};

/// The result of a search. Nothing is written until it is [saved](Self::save).
pub struct Discovery {
    /// The sub-classes of each class, and the scores.
    pub findings: Findings,
    /// The items that could be read.
    pub items: Items,
    /// Their classes.
    pub classes: Numbering,
    /// Where each of them is placed.
    pub placements: Vec<Placement>,
    /// Resolved.
    pub(crate) settings: Discover,
    pub(crate) encoded: Encoded,
    /// Of the labelled items alone.
    pub(crate) found: Subclasses,
}

/// The items' features, and where they came from.
pub(crate) struct Encoded {
    pub features: Arc<Vec<f32>>,
    pub width: usize,
    /// `None` for the user's own embeddings.
    pub encoder: Option<Box<dyn Encoder>>,
    /// Those of a network that was trained on the items.
    pub epochs: Vec<Epoch>,
}

impl Discovery {
    /// A row of features for each item.
    pub fn features(&self) -> &[f32] {
        &self.encoded.features
    }

    /// Places the features of new items.
    pub fn layer(&self) -> &Layer {
        &self.found.layer
    }
}

impl Encoded {
    pub fn by(encoder: Box<dyn Encoder>, features: Vec<f32>) -> Self {
        Self {
            features: features.into(),
            width: encoder.width(),
            encoder: Some(encoder),
            epochs: Vec::new(),
        }
    }

    /// The rows of some items, which are in rising order. Those of all are not copied.
    pub fn rows(&self, items: &[usize]) -> Cow<'_, [f32]> {
        if items.len() * self.width == self.features.len() {
            return Cow::Borrowed(&self.features);
        }
        items
            .iter()
            .flat_map(|&it| &self.features[it * self.width..][..self.width])
            .copied()
            .collect()
    }
}
