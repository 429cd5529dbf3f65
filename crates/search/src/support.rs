//! Which counts of sub-classes fit a class.

use crate::Search;
use crate::count::Counts;

/// Evidence in this range could as well have gone the other way.
const DOUBTFUL: std::ops::Range<f32> = 0.5..1.5;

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

impl Support {
    /// The counts that fit, the best first. There is none if the class is too small to tell.
    pub fn counts(&self) -> Vec<usize> {
        (self.count > 0).then_some(self.count).iter().chain(&self.alternatives).copied().collect()
    }
}

/// The parts that a class has besides its `rare` groups, and what it supports with them.
pub(crate) fn support(
    counts: &Counts,
    evidence: Option<f32>,
    rare: usize,
    granularity: f32,
) -> (usize, Support) {
    let Some(evidence) = evidence.map(|it| it * granularity.clamp(0.5, 1.5)) else {
        return (1, Support::default());
    };
    let best = counts.best();
    let (common, mut others) =
        if evidence >= 1.0 { (best, counts.alternatives()) } else { (1, Vec::new()) };
    if DOUBTFUL.contains(&evidence) {
        others.push(if common == 1 { best } else { 1 });
    }
    let count = (common + rare).min(Search::MAX_COUNT);
    let is_at_limit =
        count == Search::MAX_COUNT || (common > 2 && 10 * common >= 9 * counts.most());
    (
        common,
        Support { count, alternatives: others.iter().map(|it| it + rare).collect(), is_at_limit },
    )
}
