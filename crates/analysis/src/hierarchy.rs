//! Hierarchical clustering.

use gsmax_core::Result;
use serde::{Deserialize, Serialize};

use crate::{Rows, require};

/// The distances of all pairs are held in memory.
const MAX_ROWS: usize = 10_000;

/// The distance between two rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The straight line's length.
    Euclidean,
    /// The fraction of the columns that differ.
    Hamming,
}

/// The distance between two clusters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// That of their nearest rows.
    Single,
    /// That of their furthest rows.
    Complete,
    /// The mean over all pairs of their rows.
    Average,
}

/// One fork of a dendrogram. As in SciPy, the rows are clusters 0 to `n - 1`, and merge `i` makes
/// cluster `n + i`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Merge {
    /// The two clusters, the lower number first.
    pub clusters: [usize; 2],
    /// The distance between them.
    pub height: f64,
}

/// Merges the two nearest clusters of up to 10,000 rows until one is left.
pub fn dendrogram(rows: Rows, metric: Metric, linkage: Linkage) -> Result<Vec<Merge>> {
    let count = rows.len();
    require!(count <= MAX_ROWS, "there are {count} rows, but the limit is {MAX_ROWS}");
    let method = match linkage {
        Linkage::Single => kodama::Method::Single,
        Linkage::Complete => kodama::Method::Complete,
        Linkage::Average => kodama::Method::Average,
    };
    let tree =
        kodama::linkage(&mut metric.between(&rows.iter().collect::<Vec<_>>()), count, method);
    let merge = |step: &kodama::Step<f64>| Merge {
        clusters: [step.cluster1, step.cluster2],
        height: step.dissimilarity,
    };
    Ok(tree.steps().iter().map(merge).collect())
}

impl Metric {
    /// The distance of each row from each later one.
    pub(crate) fn between(self, rows: &[&[f32]]) -> Vec<f64> {
        let distance = |a: &[f32], b: &[f32]| {
            let gaps = a.iter().zip(b).map(|(&a, &b)| f64::from(a) - f64::from(b));
            match self {
                Self::Euclidean => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
                Self::Hamming => gaps.filter(|&gap| gap != 0.0).count() as f64 / a.len() as f64,
            }
        };
        let later = |at: usize| rows[at + 1..].iter().map(move |other| distance(rows[at], other));
        (0..rows.len()).flat_map(later).collect()
    }
}
