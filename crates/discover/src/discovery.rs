//! The result of a search, in memory.

use std::borrow::Cow;
use std::sync::Arc;

use gsmax_analysis::Placement;
use gsmax_data::{Columns, Feature, Items, Numbering};
use gsmax_edits::{Edits, Tree};
use gsmax_encode::Encoder;
use gsmax_report::Describer;
use gsmax_run::{Epoch, Placed};
use gsmax_search::{Layer, Novelty, Region, Subclasses};
use gsmax_tune::FirstSearch;

use crate::{Discover, Findings, HeldOut};

/// The result of a search. Nothing is written until it is [saved](Self::save).
pub struct Discovery {
    /// The sub-classes of each class, and the scores.
    pub findings: Findings,
    /// The items that could be read.
    pub items: Items,
    /// Their classes.
    pub classes: Numbering,
    /// Where each of them is placed, with any edits of an [earlier](Discover::from_run) run.
    pub placements: Vec<Placement>,
    /// Those edits, or a name for each sub-class that is made of its words or its columns.
    pub names: Edits,
    /// Resolved.
    pub(crate) settings: Discover,
    pub(crate) encoded: Encoded,
    /// Of the labelled items alone.
    pub(crate) found: Subclasses,
    pub(crate) describer: Option<Describer>,
    /// Those that any earlier run read its table by.
    pub(crate) earlier_columns: Columns,
    /// All the items, before any edits.
    pub(crate) placed: Placed,
    pub(crate) tree: Tree,
    pub(crate) novelty: Novelty,
    /// The labelled items that are like no sub-class at all.
    pub(crate) foreign: Vec<usize>,
    /// Those of any slices, each with its class.
    pub(crate) regions: Option<Vec<(u32, Region)>>,
}

/// The items' features, and where they came from.
pub(crate) struct Encoded {
    pub features: Arc<Vec<f32>>,
    pub width: usize,
    /// `None` for the user's own embeddings.
    pub encoder: Option<Box<dyn Encoder>>,
    /// Those of a network that was trained on the items.
    pub epochs: Vec<Epoch>,
    pub held_out: Option<HeldOut>,
    /// The sub-classes that such a network was taught in each class.
    pub counts: Option<Vec<usize>>,
    /// What the tuning of a backbone started from.
    pub first: Option<FirstSearch>,
    /// The items that a network of the run's own did not train on.
    pub unseen: Vec<usize>,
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
        let given = Self::given(features.into(), encoder.width());
        Self { encoder: Some(encoder), ..given }
    }

    pub fn given(features: Arc<Vec<f32>>, width: usize) -> Self {
        Self {
            features,
            width,
            encoder: None,
            epochs: Vec::new(),
            held_out: None,
            counts: None,
            first: None,
            unseen: Vec::new(),
        }
    }

    /// A name for each feature, if they have any.
    pub fn feature_names(&self, items: &Items) -> Vec<String> {
        match &self.encoder {
            Some(encoder) => encoder.feature_names(),
            None if Feature::are_named(items.features()) => {
                items.features().iter().map(Feature::title).collect()
            }
            None => Vec::new(),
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
