//! Brings one column to a mean of 0 and a variance of 1.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use gsmax_analysis::quantile;
use gsmax_data::{Column, Values, folded};
use serde::{Deserialize, Serialize};

/// Beyond so many deviations a value counts by its logarithm, so that a long tail does not drown the
/// other columns. On 21 tables, 2 and 3 did alike.
const KNEE: f64 = 3.0;
/// So much of each tail is left out of the first scale.
const TAIL: f64 = 0.02;
/// A value is taken for a mark such as -999 if it lies so many times as far out as the third farthest.
const WILD: f64 = 10.0;
const MOST_CATEGORIES: usize = 64;
/// Numbers with no more values than this leave gaps as wide as those between categories.
const FEW: usize = 6;

#[derive(Serialize, Deserialize)]
#[serde(tag = "scale", rename_all = "lowercase")]
pub(super) enum Scale {
    Number {
        /// The least and the greatest sane value.
        limits: [f64; 2],
        /// What is taken away and what is divided by, before the tails are drawn in and after.
        before: [f64; 2],
        after: [f64; 2],
    },
    /// A feature for each category, which together have a variance of 1.
    Category {
        /// Sorted, in their [`folded`] form, each with its share of the cells.
        categories: Vec<(String, f32)>,
        deviation: f32,
    },
}

impl Scale {
    pub fn fit(values: &Values, sample: &[usize]) -> Self {
        match values {
            Values::Numbers(all) => Self::of_numbers(
                sample.iter().map(|&it| all[it]).filter(|it| it.is_finite()).collect(),
            ),
            Values::Categories(cells) => Self::of_categories(cells),
        }
    }

    fn of_numbers(mut values: Vec<f64>) -> Self {
        let limits = sane_range(&values);
        values.retain(|it| (limits[0]..=limits[1]).contains(it));
        let cut =
            |share| if values.is_empty() { 0.0 } else { quantile(values.iter().copied(), share) };
        let (low, high) = (cut(TAIL), cut(1.0 - TAIL));
        let before =
            moments(values.iter().map(|it| if low < high { it.clamp(low, high) } else { *it }));
        let after = moments(values.iter().map(|&it| drawn_in(it, before)));
        Self::Number { limits, before, after }
    }

    fn of_categories(cells: &Column) -> Self {
        let (mut spellings, mut counts) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
        cells
            .iter()
            .filter(|it| !it.is_empty())
            .for_each(|cell| *spellings.entry(cell).or_default() += 1);
        spellings
            .into_iter()
            .for_each(|(cell, count)| *counts.entry(folded(cell)).or_default() += count);
        let mut counts: Vec<_> =
            counts.into_iter().map(|(name, count)| (Reverse(count), name)).collect();
        counts.sort();
        counts.truncate(MOST_CATEGORIES);
        let total: usize = counts.iter().map(|it| it.0.0).sum();
        let mut categories: Vec<_> =
            counts.into_iter().map(|(count, name)| (name, count.0 as f32 / total as f32)).collect();
        categories.sort_by(|a, b| a.0.cmp(&b.0));
        let variance: f32 = categories.iter().map(|(_, share)| share * (1.0 - share)).sum();
        Self::Category { categories, deviation: if variance > 0.0 { variance.sqrt() } else { 1.0 } }
    }

    /// How many features it gives.
    pub fn width(&self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Category { categories, .. } => categories.len().max(1),
        }
    }

    pub fn names(&self, title: &str) -> Vec<String> {
        match self {
            Self::Category { categories, .. } if !categories.is_empty() => {
                categories.iter().map(|(name, _)| format!("{title} = {name}")).collect()
            }
            _ => vec![title.into()],
        }
    }

    /// Writes an item's features, which are NaN if its cell is blank or a [stray](Self::strays).
    pub fn apply(&self, values: &Values, item: usize, out: &mut [f32]) {
        out.fill(f32::NAN);
        match (self, values) {
            (&Self::Number { limits: [low, high], before, after }, Values::Numbers(all))
                if (low..=high).contains(&all[item]) =>
            {
                out[0] = ((drawn_in(all[item], before) - after[0]) / after[1]) as f32;
            }
            (Self::Category { categories, deviation }, Values::Categories(cells)) => {
                let Some(own) = place(categories, cells.cell(item)) else { return };
                for (at, (out, (_, share))) in out.iter_mut().zip(categories).enumerate() {
                    *out = (f32::from(at == own) - share) / deviation;
                }
            }
            _ => {}
        }
    }

    /// The items whose cells are not blank, but have no place on the scale.
    pub fn strays(&self, values: &Values) -> Vec<usize> {
        match (self, values) {
            (Self::Number { limits: [low, high], .. }, Values::Numbers(all)) => {
                (0..all.len()).filter(|&it| all[it] < *low || all[it] > *high).collect()
            }
            (Self::Category { categories, .. }, Values::Categories(cells)) => (0..cells.len())
                .filter(|&it| cells.get(it).is_some_and(|cell| place(categories, cell).is_none()))
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// Whether a column has only a few values.
pub(super) fn is_discrete(values: &Values, sample: &[usize]) -> bool {
    let Values::Numbers(all) = values else { return true };
    let mut seen = HashSet::new();
    let mut numbers = sample.iter().map(|&it| all[it]).filter(|it| !it.is_nan());
    numbers.all(|it| !seen.insert(it.to_bits()) || seen.len() <= FEW) && sample.len() > 2 * FEW
}

fn place(categories: &[(String, f32)], cell: &str) -> Option<usize> {
    let find = |name: &str| categories.binary_search_by(|it| it.0.as_str().cmp(name)).ok();
    find(cell).or_else(|| find(&folded(cell)))
}

fn drawn_in(value: f64, [centre, spread]: [f64; 2]) -> f64 {
    KNEE * ((value - centre) / spread / KNEE).asinh()
}

/// The mean and the deviation, which is 1 for a constant.
fn moments(values: impl ExactSizeIterator<Item = f64> + Clone) -> [f64; 2] {
    let (count, first) = (values.len().max(1) as f64, values.clone().next().unwrap_or(0.0));
    let mean = first + values.clone().map(|it| it - first).sum::<f64>() / count;
    let deviation = (values.map(|it| (it - mean).powi(2)).sum::<f64>() / count).sqrt();
    [mean, if deviation > 0.0 && deviation.is_finite() { deviation } else { 1.0 }]
}

fn sane_range(values: &[f64]) -> [f64; 2] {
    const ALL: [f64; 2] = [f64::MIN, f64::MAX];
    if values.len() <= 2 * FEW {
        return ALL;
    }
    let median = quantile(values.iter().copied(), 0.5);
    let mut distinct = values.to_vec();
    distinct.sort_by(|a, b| (b - median).abs().total_cmp(&(a - median).abs()).then(a.total_cmp(b)));
    let usual = (distinct[values.len() / 3] - median).abs();
    distinct.dedup();
    match distinct.get(2).map(|third| WILD * usual.max((third - median).abs())) {
        Some(reach) if reach > 0.0 => [(median - reach).max(ALL[0]), (median + reach).min(ALL[1])],
        _ => ALL,
    }
}
