//! The columns of measurements in which some items differ most from the rest of their class.
//!
//! Numbers are compared by their ranks, so neither a unit nor a wild value decides.

use std::fmt::{self, Display, Formatter};

use gsmax_data::{Feature, Measure, Numbering, Values, written_date};
use rayon::prelude::*;

const SHOWN: usize = 5;
/// A description is an aggregate, and never gives away one item's value.
const FEWEST_ITEMS: usize = 5;
/// The least gap, as the share of pairs of an item inside and one outside that differ one way, less
/// the share that differ the other (Cliff's delta). About a third counts as a medium effect.
const LEAST_GAP: f64 = 0.33;
/// Many columns are compared, so a gap must also be so many deviations beyond chance.
const DEVIATIONS: f64 = 3.0;
/// So many items of a class stand for it.
const SAMPLE: usize = 1000;

/// The measurements of a run's labelled items.
#[derive(Debug)]
pub(crate) struct Contrasts {
    columns: Vec<(Feature, Cells)>,
    /// Some items of each class, in rising order.
    samples: Vec<Vec<usize>>,
}

#[derive(Debug)]
enum Cells {
    Numbers(Vec<f64>),
    Categories(Numbering),
}

/// One way in which some items differ. It displays with its figures.
#[derive(Debug)]
pub(crate) struct Contrast {
    /// Such as `high price`, or `region = north`.
    pub name: String,
    /// The median or the share inside, and that outside.
    figures: [String; 2],
    gap: f64,
}

impl Display for Contrast {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [inside, outside] = &self.figures;
        write!(f, "{} ({inside} against {outside})", self.name)
    }
}

impl Contrasts {
    /// Takes the `labelled` rows of some `columns`, which have these `labels`.
    pub fn new(
        features: &[Feature],
        columns: &[Values],
        labelled: &[usize],
        labels: &[u32],
    ) -> Self {
        let cells = |values: &Values| match values {
            Values::Numbers(all) => Cells::Numbers(labelled.iter().map(|&it| all[it]).collect()),
            Values::Categories(all) => Cells::Categories(Numbering::new(&all.select(labelled))),
        };
        let mut samples =
            vec![Vec::new(); labels.iter().max().map_or(0, |&last| last as usize + 1)];
        labels.iter().enumerate().for_each(|(item, &class)| samples[class as usize].push(item));
        let columns = features.par_iter().cloned().zip(columns.par_iter().map(cells)).collect();
        Self { columns, samples: samples.iter().map(|all| thinned(all)).collect() }
    }

    /// A few for some items of a class, the widest first.
    pub(crate) fn of(&self, items: &[usize], class: usize) -> Vec<Contrast> {
        let mut sorted = items.to_vec();
        sorted.sort_unstable();
        let rest = self.samples.get(class).into_iter().flatten().copied();
        let sides =
            [thinned(&sorted), rest.filter(|it| sorted.binary_search(it).is_err()).collect()];
        let contrast = |(feature, cells): &(Feature, Cells)| match cells {
            Cells::Numbers(all) => of_numbers(feature, all, &sides),
            Cells::Categories(all) => of_categories(feature, all, &sides),
        };
        let mut found: Vec<_> = self.columns.par_iter().filter_map(contrast).collect();
        found.sort_by(|a, b| b.gap.total_cmp(&a.gap));
        found.truncate(SHOWN);
        found
    }
}

/// A prime step does not fall in with sub-classes that take turns.
fn thinned(items: &[usize]) -> Vec<usize> {
    let scattered = |at: usize| items[at * 1_000_003 % items.len()];
    if items.len() <= SAMPLE { items.to_vec() } else { (0..SAMPLE).map(scattered).collect() }
}

fn of_numbers(feature: &Feature, all: &[f64], sides: &[Vec<usize>; 2]) -> Option<Contrast> {
    let [inside, outside] = sides.each_ref().map(|items| {
        let mut values: Vec<_> =
            items.iter().map(|&it| all[it]).filter(|it| !it.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
    });
    let lead = |own: &f64| {
        let (below, not_above) =
            (outside.partition_point(|it| it < own), outside.partition_point(|it| it <= own));
        (below + not_above) as f64 - outside.len() as f64
    };
    let gap = inside.iter().map(lead).sum::<f64>() / (inside.len() * outside.len()) as f64;
    if !is_clear(gap.abs(), 1.0 / 3.0, [inside.len(), outside.len()]) {
        return None;
    }
    let is_date = feature.measure == Measure::Date;
    let word = [["low", "high"], ["early", "late"]][usize::from(is_date)][usize::from(gap > 0.0)];
    let medians = [inside, outside].map(|it| it[it.len() / 2]);
    let figures = if is_date { medians.map(written_date) } else { rounded(medians) };
    Some(Contrast { name: format!("{word} {}", feature.title()), figures, gap: gap.abs() })
}

fn of_categories(feature: &Feature, all: &Numbering, sides: &[Vec<usize>; 2]) -> Option<Contrast> {
    let [inside, outside] = sides.each_ref().map(|items| {
        let mut counts = vec![0usize; all.names().len()];
        items.iter().filter_map(|&it| all.id(it)).for_each(|id| counts[id as usize] += 1);
        counts
    });
    let totals = [&inside, &outside].map(|counts| counts.iter().sum::<usize>());
    let shares =
        |at: usize| [inside[at] as f64 / totals[0] as f64, outside[at] as f64 / totals[1] as f64];
    let gap = |at: usize| shares(at)[0] - shares(at)[1];
    let best = (0..inside.len())
        .filter(|&at| inside[at] >= FEWEST_ITEMS)
        .max_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
    let usual = (inside[best] + outside[best]) as f64 / (totals[0] + totals[1]) as f64;
    is_clear(gap(best), usual * (1.0 - usual), totals).then(|| Contrast {
        name: format!("{} = {}", feature.title(), all.names()[best]),
        figures: shares(best).map(|share| format!("{:.0}%", 100.0 * share)),
        gap: gap(best),
    })
}

/// `variance` is that of one item's part in the gap.
fn is_clear(gap: f64, variance: f64, sizes: [usize; 2]) -> bool {
    let deviation = (variance * sizes.iter().map(|&it| (it as f64).recip()).sum::<f64>()).sqrt();
    sizes.iter().all(|&it| it >= FEWEST_ITEMS) && gap > LEAST_GAP.max(DEVIATIONS * deviation)
}

/// With two digits of their difference, and no needless zeros.
fn rounded(pair: [f64; 2]) -> [String; 2] {
    let gap = (pair[0] - pair[1]).abs();
    let size = if gap > 0.0 { gap } else { pair[0].abs().max(1.0) };
    let decimals = (1.0 - size.log10().floor()).clamp(0.0, 12.0) as usize;
    pair.map(|it| format!("{it:.decimals$}")).map(|it| match decimals {
        0 => it,
        _ => it.trim_end_matches('0').trim_end_matches('.').into(),
    })
}
