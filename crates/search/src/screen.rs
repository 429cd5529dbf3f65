//! Keeps values that are no measurements, such as a row's number or a -999, out of the search.

use std::collections::HashSet;

use gsmax_analysis::{Rows, quantile};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// With fewer rows there is no telling what is usual.
const MIN_ROWS: usize = 12;
/// The rows that a column's median and spread are taken from.
const SAMPLED_ROWS: usize = 1024;
/// So many different values far out are a tail or a sub-class, and not mistakes.
const TAIL: usize = 10;
/// A wild value lies this many times as far out as its column's tail, and further than this many
/// radii of the whole table.
const TAILS: f64 = 8.0;
const RADII: f64 = 2.0;

/// The cells of a row that a [`Layer`](crate::Layer) takes for missing. The default has none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Screen {
    /// The columns that only number the rows.
    pub(crate) ignored: Vec<usize>,
    /// The least and the greatest sane value of each column.
    limits: Vec<[f32; 2]>,
}

impl Screen {
    pub(crate) fn fit(features: Rows) -> Self {
        let (rows, width) = (features.len(), features.width());
        if rows < MIN_ROWS {
            return Self::default();
        }
        let mut ignored: Vec<_> = (0..width).filter(|&it| numbers_rows(features, it)).collect();
        if ignored.len() == width {
            ignored.clear();
        }
        let sample: Vec<_> = features.iter().step_by(rows.div_ceil(SAMPLED_ROWS)).collect();
        let describe = |column: usize| {
            let values = || sample.iter().map(|row| f64::from(row[column]));
            let median = quantile(values(), 0.5);
            (median, quantile(values().map(|value| (value - median).abs()), 0.9))
        };
        let (medians, spreads): (Vec<_>, Vec<_>) = (0..width).into_par_iter().map(describe).unzip();
        let radius = |row: &&[f32]| {
            let square = |at: usize| (f64::from(row[at]) - medians[at]).powi(2);
            (0..width).filter(|at| !ignored.contains(at)).map(square).sum::<f64>().sqrt()
        };
        let radius = quantile(sample.iter().map(radius), 0.5);

        let limits = |(column, tail): (usize, f64)| {
            let reach = (TAILS * tail.max(spreads[column])).max(RADII * radius);
            let reach = if reach > 0.0 && !ignored.contains(&column) { reach } else { f64::MAX };
            [-reach, reach].map(|it| ((medians[column] + it) as f32).clamp(f32::MIN, f32::MAX))
        };
        let limits = tails(features, &medians).into_iter().enumerate().map(limits).collect();
        Self { ignored, limits }
    }

    /// The columns in which `row` has a wild value.
    pub(crate) fn wild(&self, row: &[f32]) -> impl Iterator<Item = usize> {
        let cells = row.iter().zip(&self.limits).enumerate();
        cells.filter(|(_, (value, [low, high]))| *value < low || *value > high).map(|it| it.0)
    }

    /// The columns of `row` that count as missing. A row that is wild in many is just foreign.
    pub(crate) fn missing(&self, row: &[f32]) -> Vec<usize> {
        let mut columns: Vec<_> = self.wild(row).collect();
        if columns.len() > row.len().div_ceil(4) {
            columns.clear();
        }
        columns.extend(&self.ignored);
        columns
    }

    pub(crate) fn fits(&self, width: usize) -> bool {
        [0, width].contains(&self.limits.len()) && self.ignored.iter().all(|&it| it < width)
    }
}

/// Whether a column counts up row by row, or is such a count shuffled or with rows taken out.
fn numbers_rows(features: Rows, column: usize) -> bool {
    let values = || features.iter().map(|row| row[column]);
    let head: HashSet<_> = values().take(MIN_ROWS).map(f32::to_bits).collect();
    if head.len() < MIN_ROWS || values().any(|value| value.fract() != 0.0) {
        return false;
    }
    let (rows, mut seen) = (features.len(), HashSet::new());
    let steps = values().zip(values().skip(1)).filter(|(before, now)| now - before == 1.0).count();
    let range = values().fold(f32::MIN, f32::max) - values().fold(f32::MAX, f32::min);
    10 * steps >= 9 * rows
        || (range <= 10.0 * rows as f32 && values().all(|it| seen.insert(it.to_bits())))
}

/// For each column, how far from its median the [`TAIL`]th farthest of its different values lies.
fn tails(features: Rows, medians: &[f64]) -> Vec<f64> {
    let mut farthest = vec![[0.0; TAIL]; medians.len()];
    for row in features.iter() {
        for ((&value, median), farthest) in row.iter().zip(medians).zip(&mut farthest) {
            let offset = (f64::from(value) - median).abs();
            if offset > farthest[0] && !farthest.contains(&offset) {
                farthest[0] = offset;
                farthest.sort_by(f64::total_cmp);
            }
        }
    }
    farthest.iter().map(|it| it[0]).collect()
}
