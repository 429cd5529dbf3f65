//! `report.json`: all that the page shows. A number that stands for an item is its place in the
//! gallery, and pictures are data addresses.

use gsmax_analysis::{Merge, Scores};
use serde::{Deserialize, Serialize};

use crate::Error;

const VERSION: u32 = 1;

/// All that a run's page shows.
#[derive(Debug, Clone)]
pub struct Report(pub(crate) Contents);

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    #[serde(flatten)]
    contents: T,
}

impl Report {
    /// The text of `report.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&Stored { version: VERSION, contents: &self.0 })
            .expect("it is plain data")
    }

    /// The reverse of [`to_json`](Self::to_json).
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let damaged = |error: serde_json::Error| Error::Damaged(error.to_string());
        match serde_json::from_str::<Stored<()>>(json).map_err(damaged)?.version {
            VERSION => serde_json::from_str(json).map(Self).map_err(damaged),
            found => Err(Error::Version { found, known: VERSION }),
        }
    }

    /// What tells the run's model from any other.
    pub fn model(&self) -> &str {
        &self.0.model
    }

    /// The number of neurons in each class.
    pub fn sizes(&self) -> Vec<usize> {
        self.0.classes.iter().map(|class| class.neurons.len()).collect()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub title: String,
    pub model: String,
    pub items: usize,
    pub kind: String,
    pub coarse_accuracy: f64,
    pub warnings: Vec<String>,
    pub classes: Vec<Class>,
    pub suspects: Vec<usize>,
    pub suspect_count: usize,
    pub scores: Option<[Scores; 3]>,
    pub epochs: Vec<Vec<f64>>,
    #[serde(default)]
    pub split: String,
    pub filters: Option<Filters>,
    pub analyses: Analyses,
    pub saliency: Vec<Saliency>,
    pub gallery: Vec<Item>,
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
    pub items: usize,
    /// How many of them are predicted to be of another class.
    pub errors: usize,
    pub stability: Option<f32>,
    pub typical: Vec<usize>,
    pub borderline: Vec<usize>,
    /// Its counts of its class's commonest fine labels.
    pub fine: Vec<(String, usize)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Item {
    pub name: String,
    pub neuron: u32,
    pub predicted: u32,
    pub confidence: f32,
    pub ground: f32,
    pub picture: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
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
