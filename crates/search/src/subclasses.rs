//! What a search found.

use gsmax_analysis::{Choices, Placement};

use crate::Layer;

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
    /// For each class, the counts that its items support.
    pub support: Vec<Support>,
    /// What was wrong with the features.
    pub flaws: Flaws,
}

/// The counts that a class's items support, whatever was asked for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Support {
    /// The best one. Where it is 1, any split is arbitrary. It is 0 with too few distinct items to tell.
    pub count: usize,
    /// Others that are nearly as good, the best first.
    pub alternatives: Vec<usize>,
    /// Whether the class may have more sub-classes than the search can find.
    pub is_at_limit: bool,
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

impl Support {
    /// The counts that fit, the best first. There is none if the class is too small to tell.
    pub fn counts(&self) -> Vec<usize> {
        (self.count > 0).then_some(self.count).iter().chain(&self.alternatives).copied().collect()
    }
}

impl Subclasses {
    /// The placements, for scoring.
    pub fn choices(&self) -> Choices {
        let (masked, free) = self.placements.iter().map(|it| (it.subclass, it.free)).unzip();
        Choices::new(self.layer.groups(), masked, free)
    }
}
