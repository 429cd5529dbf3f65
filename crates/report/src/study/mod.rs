//! Turns a finished run into the contents of its report.

mod analyses;
mod classes;
mod filters;
mod gallery;
mod saliency;

use gsmax_analysis::{Placement, Scores};
use gsmax_core::{Error, Groups};
use gsmax_data::{Images, Labels};

pub use self::filters::FirstLayer;
use self::gallery::Gallery;
use crate::contents::{Contents, Report};

/// The analyses look at this many sub-classes, the largest, and this many of their items.
const MAX_NEURONS: usize = 200;
const MAX_ITEMS: usize = 2000;

/// What a run knows about the items that it placed.
pub struct Study<'a> {
    /// What the page is called.
    pub title: String,
    /// What one of them is called, as in `test image`.
    pub items: &'a str,
    /// Tells this run's model from any other.
    pub model: String,
    /// The items' coarse classes.
    pub labels: &'a Labels,
    /// The neurons of each class.
    pub groups: &'a Groups,
    /// One for each item.
    pub placements: &'a [Placement],
    /// Each item's fine label, where it has one; or nothing.
    pub fine: Vec<Option<&'a str>>,
    /// The scores of the neurons, of k-means and of chance.
    pub scores: Option<[Scores; 3]>,
    /// Each neuron's stability; or nothing.
    pub stability: &'a [f32],
    /// Classes with a reason for doubt.
    pub doubts: Vec<(usize, String)>,
    /// Anything else that must stand at the top.
    pub warnings: Vec<String>,
    /// The loss and the learning rate of each epoch.
    pub epochs: Vec<[f64; 2]>,
    /// The network's first filters, if it has any.
    pub filters: Option<FirstLayer>,
    /// The seed of the analyses.
    pub seed: u64,
}

/// What a study asks of the network and of the items themselves.
pub trait Subject {
    /// Why an answer failed.
    type Error: From<Error>;

    /// An item's name in `assignments.csv`.
    fn name(&self, item: usize) -> String;

    /// Small pictures of some items, if they are images.
    fn pictures(&mut self, items: &[usize]) -> Result<Option<Images>, Self::Error>;

    /// The input and then each layer: a name, and a row for each of one item or more.
    fn layers(&mut self, items: &[usize]) -> Result<Vec<(String, Vec<f32>)>, Self::Error>;

    /// The shape of the input, or `None` for embeddings.
    fn image(&self) -> Option<[usize; 3]>;

    /// For each pair of an item and a neuron, the gradient of the neuron's logit at the input.
    fn gradients(&mut self, pairs: &[(usize, u32)]) -> Result<Vec<f32>, Self::Error>;

    /// An input that was made to excite each neuron, if the network is small enough for that.
    fn exciting_inputs(&mut self, _neurons: &[u32]) -> Result<Option<Vec<f32>>, Self::Error> {
        Ok(None)
    }
}

impl Study<'_> {
    /// Goes through all the items once, and runs the network on a sample of them.
    pub fn report<S: Subject>(&self, subject: &mut S) -> Result<Report, S::Error> {
        let (members, mut gallery) =
            (Placement::members(self.placements, self.groups), Gallery::default());
        let mut largest: Vec<_> =
            (0..members.len()).filter(|&it| !members[it].is_empty()).collect();
        largest.sort_by_key(|&neuron| std::cmp::Reverse(members[neuron].len()));
        largest.truncate(MAX_NEURONS);

        let classes = self.classes(&members, &mut gallery);
        let (suspects, suspect_count) = self.suspects(&mut gallery);
        let analyses = self.analyses(subject, &members, &largest, &mut gallery)?;
        let saliency = self.saliency(subject, &members, &largest, &mut gallery)?;
        let right = self
            .placements
            .iter()
            .zip(self.labels.ids())
            .filter(|(it, label)| it.predicted == **label);
        Ok(Report(Contents {
            title: self.title.clone(),
            model: self.model.clone(),
            items: self.placements.len(),
            kind: self.items.into(),
            coarse_accuracy: right.count() as f64 / self.placements.len() as f64,
            warnings: self.warnings.clone(),
            classes,
            suspects,
            suspect_count,
            scores: self.scores,
            epochs: self.epochs.clone(),
            filters: self.filters.as_ref().and_then(|layer| layer.describe(self.seed)),
            analyses,
            saliency,
            gallery: gallery.finish(self, subject)?,
        }))
    }
}
