//! What a search found.

use gsmax_analysis::{Choices, Placement};

use crate::witness::Witness;
use crate::{Layer, Support};

/// What a [`Search`](crate::Search) found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Subclasses {
    /// Places new items. In each group, the neurons run from the largest sub-class down.
    pub layer: Layer,
    /// Where it puts each item of the search.
    pub placements: Vec<Placement>,
    /// For each neuron, from 0 to 1: how nearly other seeds, on other items, find the same
    /// sub-class. For a class that is left whole, it is how sure the search is that it has no parts.
    /// Below 0.6 it is not to be trusted.
    pub stability: Vec<f32>,
    /// Each neuron's number in the results. It is its place, unless the layer has [grown](crate::Growth).
    pub numbers: Vec<u32>,
    /// For each class, the counts that its items support.
    pub support: Vec<Support>,
    /// For each kind of the [examples](crate::Search::examples), its number and its neuron.
    pub taught: Vec<(u32, u32)>,
    /// The pairs of those kinds whose examples lie among each other.
    pub twins: Vec<[u32; 2]>,
    /// What was wrong with the features.
    pub flaws: Flaws,
    /// For each class.
    pub(crate) witnesses: Vec<Witness>,
}

/// What the search has set aside. Every row is still placed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flaws {
    /// The columns that only number the rows.
    pub row_numbers: Vec<usize>,
    /// Each row that has a value far beyond the rest of its column, with the first such column.
    pub wild_cells: Vec<(usize, usize)>,
    /// How many items were found to be copies or near-copies of another. In a class of more than
    /// 8,192 items, only that many are compared.
    pub copies: usize,
}

impl Subclasses {
    /// The placements, for scoring.
    pub fn choices(&self) -> Choices {
        let (masked, free) = self.placements.iter().map(|it| (it.subclass, it.free)).unzip();
        Choices::new(self.layer.groups(), masked, free)
    }
}
