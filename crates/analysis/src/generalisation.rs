//! Whether like inputs cause like activations.

use gsmax_core::Result;
use gsmax_core::rng::Rng;

use crate::hierarchy::Metric;
use crate::{Rows, require};

/// The work is quadratic, so more rows than this are sampled, always in the same way.
const MAX_ROWS: usize = 400;

/// Pearson's correlation, over all pairs of up to 400 items, between the distance of their `inputs`
/// and that of their `activations`. It is 1 for a rotation and near 0 for unrelated rows. `None`
/// if either distance never varies.
pub fn similarity_correlation(inputs: Rows, activations: Rows) -> Result<Option<f64>> {
    let (items, others) = (inputs.len(), activations.len());
    require!(items == others, "there are {items} rows of inputs but {others} of activations");
    let kept = items.min(MAX_ROWS);
    let deviations = |rows: Rows| {
        let rows: Vec<_> = (0..kept as u32)
            .map(|at| rows.row(Rng::new(0).shuffled(at, items as u32) as usize))
            .collect();
        let distances = Metric::Euclidean.between(&rows);
        let mean = distances.iter().sum::<f64>() / distances.len() as f64;
        distances.into_iter().map(|distance| distance - mean).collect::<Vec<_>>()
    };
    let (a, b) = rayon::join(|| deviations(inputs), || deviations(activations));
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Ok(Some(product(&a, &b) / (product(&a, &a) * product(&b, &b)).sqrt())
        .filter(|it| it.is_finite()))
}
