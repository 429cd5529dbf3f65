//! Tells measurements in different units from an embedding, where no names say which an array is.
//!
//! An embedding's columns share one scale, and its distances mean something as they are. In
//! measurements the largest unit would drown the rest.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::table::numbers::is_void;

const SAMPLED_ROWS: usize = 512;
/// With fewer rows, spreads differ widely by chance.
const FEWEST_ROWS: usize = 12;
/// Few models give fewer numbers than this, and few tables of measurements have more columns.
const NARROW: usize = 64;
const WIDE: usize = 256;
/// How far apart the spreads of an embedding's columns may be. In a narrow array that is the widest
/// against the narrowest. Wider ones have nearly dead columns, so there it is against the median, and
/// the widest have a few outlying ones too.
const GREATEST_RATIOS: [f64; 3] = [5.0, 30.0, 300.0];

/// Why rows of `width` numbers are measurements, if they are.
pub(crate) fn sign_of_measurements(values: &[f32], width: usize) -> Option<String> {
    let rows = || values.chunks_exact(width).filter(|row| !is_void(row));
    if width < NARROW && rows().any(|row| row.iter().any(|it| it.is_nan())) {
        return Some("some cells are blank".into());
    }
    let sample: Vec<_> =
        rows().step_by(values.len().div_ceil(width * SAMPLED_ROWS).max(1)).collect();
    let has_length_one =
        |row: &&[f32]| (row.iter().map(|it| it * it).sum::<f32>() - 1.0).abs() < 0.02;
    if sample.len() < FEWEST_ROWS || sample.iter().all(has_length_one) {
        return None;
    }
    let spread = |column: usize| {
        let value = |row: &[f32]| f64::from(row[column]);
        // The search leaves such a column out.
        (!numbers_rows(rows().map(value))).then(|| Spread::of(sample.iter().copied().map(value)))?
    };
    let spreads: Vec<_> = (0..width).into_par_iter().filter_map(spread).collect();
    if spreads.is_empty() || are_principal_components(&spreads) {
        return None;
    }
    let ratio = |of: fn(&Spread) -> f64| {
        let mut sorted: Vec<_> = spreads.iter().map(of).collect();
        sorted.sort_by(f64::total_cmp);
        sorted[sorted.len() - 1] / sorted[if width < NARROW { 0 } else { sorted.len() / 2 }]
    };
    // Far clusters widen a column too, but a unit also widens each of its clusters.
    let (whole, local) = (ratio(|it| it.deviation), ratio(|it| it.densest_quarter));
    let greatest = GREATEST_RATIOS[usize::from(width >= NARROW) + usize::from(width >= WIDE)];
    (whole.min(local) > greatest).then(|| format!("their spreads differ {whole:.0}-fold"))
}

/// Whether whole numbers all differ, and lie so close that quantities would repeat: by the birthday
/// problem, in all but one table of a thousand.
pub fn numbers_rows(mut values: impl Iterator<Item = f64>) -> bool {
    let (mut seen, mut low, mut high) = (HashSet::new(), f64::MAX, f64::MIN);
    let all_differ = values.all(|value| {
        (low, high) = (low.min(value), high.max(value));
        value.fract() == 0.0 && seen.insert(value as i64)
    });
    let count = seen.len() as f64;
    all_differ && seen.len() >= FEWEST_ROWS && high - low < count.max(count * count / 14.0)
}

struct Spread {
    mean: f64,
    deviation: f64,
    /// The shortest range that holds a quarter of the different values.
    densest_quarter: f64,
}

impl Spread {
    /// `None` for a constant column.
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.filter(|it| it.is_finite()).collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let deviation = (values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / count).sqrt();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let quarter = (values.len() / 4).max(1);
        let ranges = values.windows(quarter + 1).map(|it| it[quarter] - it[0]);
        Some(Self { mean, deviation, densest_quarter: ranges.reduce(f64::min)? })
    }
}

/// Those of PCA or a truncated SVD fall from left to right, and lie about zero but for the first.
fn are_principal_components(spreads: &[Spread]) -> bool {
    let rest = &spreads[1..];
    let falls = |all: &[Spread]| all.windows(2).all(|it| it[1].deviation < 1.25 * it[0].deviation);
    let is_centred = |it: &Spread| it.mean.abs() < 0.3 * it.deviation;
    rest.iter().all(is_centred)
        && if rest.len() < 4 { falls(spreads) && is_centred(&spreads[0]) } else { falls(rest) }
}
