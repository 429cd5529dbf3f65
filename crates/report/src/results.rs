//! What a report is made from.

use std::path::Path;

use gsmax_analysis::{FirstLayer, Placement, Scores};
use gsmax_core::Groups;
use gsmax_data::{Column, Images, Labels};
use gsmax_edits::Tree;

use crate::{Describer, Slices};

/// What a run knows about the items that it placed.
pub struct Results<'a> {
    /// What the page is called.
    pub title: String,
    /// What one of them is called, as in `test image`.
    pub items: &'a str,
    /// The items' coarse classes.
    pub labels: &'a Labels,
    /// The neurons of each class.
    pub groups: &'a Groups,
    /// Each neuron's number in the results.
    pub numbers: &'a [u32],
    /// How they nest.
    pub tree: Tree,
    /// The labelled items that are like no sub-class at all, in rising order.
    pub foreign: &'a [usize],
    /// One for each labelled item.
    pub placements: &'a [Placement],
    /// One for each item without a label. Those are numbered on from the labelled ones.
    pub unlabelled: &'a [Placement],
    /// The share of the items whose class is told rightly by a model that was not fitted to them.
    pub accuracy: Option<f64>,
    /// Each item's fine label, where it has one; or nothing.
    pub fine: Vec<Option<&'a str>>,
    /// The scores of the neurons, of k-means and of chance.
    pub scores: Option<[Scores; 3]>,
    /// Each neuron's stability, if it was measured.
    pub stability: Vec<Option<f32>>,
    /// Classes with a reason for doubt.
    pub doubts: Vec<(usize, String)>,
    /// For each class, other counts of sub-classes that fit it; or nothing.
    pub alternatives: Vec<Vec<usize>>,
    /// Anything else that must stand at the top.
    pub warnings: Vec<String>,
    /// Sentences on what has changed since an earlier run.
    pub changes: Vec<String>,
    /// Where a classifier fails, and the class that it took each item for.
    pub failures: Option<(&'a Slices, Vec<Option<u32>>)>,
    /// Describes the items, if they are texts or measurements.
    pub describer: Option<&'a Describer>,
    /// A name for each feature; or nothing.
    pub feature_names: Vec<String>,
    /// The loss, the learning rate and any accuracy of each epoch.
    pub epochs: Vec<Vec<f64>>,
    /// Which items that accuracy is about, as in `held-out`.
    pub split: &'a str,
    /// The network's first filters, if it has any.
    pub filters: Option<FirstLayer>,
    /// The seed of the analyses.
    pub seed: u64,
}

impl Results<'_> {
    /// The items, with or without a label.
    pub(crate) fn len(&self) -> usize {
        self.placements.len() + self.unlabelled.len()
    }

    /// An item that the classifier shows to be likely mislabelled looks most like what its neighbour is.
    pub(crate) fn placement(&self, item: usize) -> Placement {
        let Some(&(mut placed)) = self.placements.get(item) else {
            return self.unlabelled[item - self.placements.len()];
        };
        if let Some(&near) = self.failures.as_ref().and_then(|it| it.0.suspects.get(&item)) {
            (placed.predicted, placed.free) =
                (self.labels.ids()[near], self.placements[near].subclass);
        }
        placed
    }
}

/// Looks into the network, and at the items themselves, on a report's behalf.
pub trait Inspector {
    /// Why an answer failed.
    type Error: From<gsmax_core::Error>;

    /// An item's name in `assignments.csv`.
    fn name(&self, item: usize) -> String;

    /// A checksum of an item, or 0 if its name is enough to know it by in other data.
    fn checksum(&self, item: usize) -> u32;

    /// The file of an item's picture, if it has one.
    fn file(&self, _item: usize) -> Option<&Path> {
        None
    }

    /// The user's own columns, with a cell for each of some items.
    fn columns(&self, _items: &[usize]) -> Vec<(String, Column)> {
        Vec::new()
    }

    /// The first `characters` of an item, if it is a text.
    fn excerpt(&self, _item: usize, _characters: usize) -> Option<String> {
        None
    }

    /// Pictures of some items, if they are images. They need be no larger than this `side`.
    fn pictures(&mut self, items: &[usize], side: usize) -> Result<Option<Images>, Self::Error>;

    /// The input and then each layer: a name, and a row for each of one item or more.
    fn layers(&mut self, items: &[usize]) -> Result<Vec<(String, Vec<f32>)>, Self::Error>;

    /// For each pair of an item and a neuron, the gradient of the neuron's logit.
    fn gradients(&mut self, pairs: &[(usize, u32)]) -> Result<Gradients, Self::Error>;

    /// An input that was made to excite each neuron, if the network is small enough for that.
    fn exciting_inputs(&mut self, _neurons: &[u32]) -> Result<Option<Vec<f32>>, Self::Error> {
        Ok(None)
    }
}

/// The gradients of some logits, as far back as they can be followed.
#[derive(Debug, Clone)]
pub struct Gradients {
    /// A row for each logit.
    pub values: Vec<f32>,
    /// The height, width and channels of a row, or `None` if it is at the features.
    pub image: Option<[usize; 3]>,
}
