//! All that the page shows. A number that stands for an item is its place among the listed ones, and
//! pictures are data addresses.

use std::path::PathBuf;

use gsmax_analysis::{Halves, Merge, Scores};
use gsmax_edits::Tree;
use serde::{Deserialize, Serialize};

use crate::Slices;

/// A page with more items would be slow to open.
pub(crate) const MAX_LISTED: usize = 200_000;
/// Above this ground score an item is suspect, even if no other class claims it.
pub(crate) const FOREIGN: f32 = 0.9;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub title: String,
    pub model: String,
    pub items: usize,
    pub kind: String,
    /// On items that were not fitted.
    pub coarse_accuracy: Option<f64>,
    pub warnings: Vec<String>,
    /// Sentences on what has changed since an earlier run.
    #[serde(default)]
    pub changes: Vec<String>,
    pub classes: Vec<Class>,
    #[serde(default)]
    pub tree: Tree,
    pub suspects: Vec<usize>,
    pub suspect_count: usize,
    pub failures: Option<Failures>,
    pub scores: Option<[Scores; 3]>,
    pub epochs: Vec<Vec<f64>>,
    #[serde(default)]
    pub split: String,
    pub filters: Option<Filters>,
    pub analyses: Analyses,
    pub saliency: Vec<Saliency>,
    /// A name for each feature, if the items are measurements. Their "words" are then about columns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub feature_names: Vec<String>,
    pub listed: Listed,
}

impl Contents {
    pub fn neurons(&self) -> impl Iterator<Item = &Neuron> {
        self.classes.iter().flat_map(|class| &class.neurons)
    }

    /// Whether all that the tables and the traits are made from is there.
    pub fn is_whole(&self) -> bool {
        let (Listed { ids, marks, neurons, parts, free, grounds, columns, .. }, count) =
            (&self.listed, self.neurons().count());
        let slices = self.failures.iter().flat_map(|it| it.members.iter().flatten());
        [marks.len(), neurons.len(), parts.len(), free.len(), grounds.len()] == [ids.len(); 5]
            && parts.iter().all(|&it| (it as usize) < Halves::PARTS)
            && columns.iter().all(|it| it.codes.len() == ids.len())
            && neurons.iter().chain(free).all(|&it| (it as usize) < count)
            && self.suspects.iter().chain(slices).all(|&it| it < ids.len())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Class {
    pub name: String,
    pub doubt: Option<String>,
    #[serde(default)]
    pub alternatives: Vec<usize>,
    pub neurons: Vec<Neuron>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Neuron {
    pub number: u32,
    /// The items of each of its parts, and how many of those are predicted to be of another class.
    pub parts: Vec<[usize; 2]>,
    pub stability: Option<f32>,
    /// The counts of fine labels among its items that are not listed with one.
    pub fine: Vec<(String, usize)>,
    /// The words that mark it, each of its halves, and each of its parts; or nothing.
    #[serde(default)]
    pub words: Vec<Vec<String>>,
    /// A suggested name for each of the same.
    #[serde(default)]
    pub names: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Failures {
    #[serde(flatten)]
    pub found: Slices,
    /// The items of each slice, and the words that mark them.
    pub members: Vec<Vec<usize>>,
    pub words: Vec<Vec<String>>,
    /// What the classifier took each listed item for.
    pub guesses: Vec<Option<u32>>,
}

/// The items that the page has, as a list for each of their fields. A neuron's run from the most typical down.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub ids: Vec<String>,
    /// 0 where the id is enough to know an item by.
    pub marks: Vec<u32>,
    pub neurons: Vec<u32>,
    pub parts: Vec<u32>,
    /// The strongest neuron of the predicted class.
    pub free: Vec<u32>,
    pub confidences: Vec<f32>,
    pub grounds: Vec<f32>,
    /// These two may end early, and a picture may be blank.
    pub pictures: Vec<String>,
    pub texts: Vec<String>,
    /// How many of those texts are not whole.
    #[serde(default)]
    pub cut_texts: usize,
    /// The places of the items that have no label.
    #[serde(default)]
    pub unlabelled: Vec<usize>,
    pub originals: Option<Originals>,
    pub truth: Option<Column>,
    /// These stay off the page, which has only the traits that they give.
    pub columns: Vec<Column>,
}

impl Listed {
    pub fn push(
        &mut self,
        id: String,
        mark: u32,
        [neuron, part, free]: [u32; 3],
        scores: [f32; 2],
    ) {
        let [confidence, ground] = scores.map(|it| (it * 1e3).round() / 1e3);
        self.ids.push(id);
        self.marks.push(mark);
        self.neurons.push(neuron);
        self.parts.push(part);
        self.free.push(free);
        self.confidences.push(confidence);
        self.grounds.push(ground);
    }
}

/// Where the pictures' own files are.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Originals {
    /// Absolute. It stays off the page, which may be passed on.
    pub folder: PathBuf,
    /// Each item's path from there; or nothing, if those are their ids.
    pub files: Vec<String>,
}

/// One of the user's columns.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Column {
    pub name: String,
    pub values: Vec<String>,
    /// For each listed item, its value's place from 1, or 0 for any other.
    pub codes: Vec<u16>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Filters {
    pub activation: String,
    pub angle: f64,
    pub shuffled: f64,
    pub p_value: f64,
    pub coherence: f64,
    /// Each group's angle and pictures.
    pub groups: Vec<(f64, Vec<String>)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Analyses {
    pub sample: usize,
    pub layers: Vec<Layer>,
    /// As a layer's correlation, with each item replaced by the mean of its sub-class.
    pub subclass_correlation: Option<f64>,
    pub plane: Plane,
    /// The dendrogram's neurons, each with its most typical item.
    pub leaves: Vec<(usize, usize)>,
    pub merges: Vec<Merge>,
    pub map: Map,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Layer {
    pub name: String,
    pub classes: Option<f64>,
    pub subclasses: Option<f64>,
    pub correlation: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Plane {
    pub shares: Vec<f32>,
    /// Two scores and a neuron.
    pub points: Vec<(f32, f32, u32)>,
    /// The item of each point; or nothing.
    #[serde(default)]
    pub items: Vec<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Map {
    pub side: usize,
    pub cells: Vec<Option<usize>>,
    pub error: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Saliency {
    pub neuron: u32,
    /// The item that excites it most.
    pub item: usize,
    pub map: Option<String>,
    pub exciting: Option<String>,
    /// For embeddings, the strongest features and their slopes.
    pub features: Vec<(usize, f32)>,
}
