//! What can be asked of a search.

use std::ops::RangeInclusive;

use gsmax_core::Result;

use crate::{Example, require};

/// A search for sub-classes. By default it finds their number too, with seed 0.
///
/// ```
/// use gsmax_analysis::Rows;
/// use gsmax_search::Search;
///
/// // One class, made of two rings of points that lie far apart.
/// let point = |at: u16| [f32::from(at).cos() + f32::from(at % 2 * 50), f32::from(at).sin()];
/// let values: Vec<_> = (0..60).flat_map(point).collect();
/// let found = Search::default().run(&gsmax_cpu::device(), Rows::new(&values, 2)?, &[0; 60])?;
///
/// assert_eq!(found.layer.groups().width(), 2);
/// assert_ne!(found.placements[0].subclass, found.placements[1].subclass);
/// # Ok::<(), gsmax_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Search {
    counts: Counts,
    pub(crate) granularity: f32,
    pub(crate) seed: u64,
    pub(crate) examples: Vec<Example>,
}

#[derive(Debug, Clone)]
enum Counts {
    Each(Option<usize>),
    PerClass(Vec<Option<usize>>),
}

impl Default for Search {
    fn default() -> Self {
        Self { counts: Counts::Each(None), granularity: 1.0, seed: 0, examples: Vec::new() }
    }
}

impl Search {
    /// The most classes that there may be.
    pub const MAX_CLASSES: usize = 4096;
    /// The most features that an item may have.
    pub const MAX_WIDTH: usize = 16_384;
    /// The most sub-classes that a class may have.
    pub const MAX_COUNT: usize = 256;
    /// What the [granularity](Self::granularity) may be.
    pub const GRANULARITIES: RangeInclusive<f32> = 0.01..=100.0;

    /// Asks for `count` sub-classes in every class. One with fewer distinct items gets fewer.
    #[must_use]
    pub fn count(self, count: usize) -> Self {
        Self { counts: Counts::Each(Some(count)), ..self }
    }

    /// As [`count`](Self::count), with a number for each class, or `None` to have it found.
    #[must_use]
    pub fn counts(self, counts: &[impl Into<Option<usize>> + Copy]) -> Self {
        Self { counts: Counts::PerClass(counts.iter().map(|&it| it.into()).collect()), ..self }
    }

    /// Where a count is to be found, takes the best one near this multiple of the usual.
    #[must_use]
    pub fn granularity(self, granularity: f32) -> Self {
        Self { granularity, ..self }
    }

    /// Each kind among these gets a sub-class of its own. Counts that are to be found follow the scale that
    /// they show.
    #[must_use]
    pub fn examples(self, examples: Vec<Example>) -> Self {
        Self { examples, ..self }
    }

    /// The same seed gives the same result on one kind of device, with any number of threads.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The count that each of so many classes is to have, if any.
    pub fn counts_for(&self, classes: usize) -> Result<Vec<Option<usize>>> {
        let counts = match &self.counts {
            Counts::Each(each) => vec![*each; classes],
            Counts::PerClass(counts) => counts.clone(),
        };
        let (given, most) = (counts.len(), Self::MAX_COUNT);
        require!(given == classes, "there are {given} counts for {classes} classes");
        for count in counts.iter().flatten() {
            require!(
                (1..=most).contains(count),
                "{count} sub-classes are asked for, outside 1 to {most}"
            );
        }
        Ok(counts)
    }
}
