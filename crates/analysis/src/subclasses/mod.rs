//! Finds the sub-classes in fixed features, and how many there are.
//!
//! The features are whitened (`space`) and put in `polar` form. In each class a `sample` becomes a
//! neighbour `graph`, whose spectrum gives the `count` and the `partition`. The parts' centres make
//! a GSMax `layer`.

mod count;
mod gain;
mod graph;
mod layer;
mod partition;
mod points;
mod polar;
mod sample;
mod space;
mod stability;

use gsmax_core::rng::Rng;
use gsmax_core::{Error, Result};
use gsmax_observe::Observer;
use rayon::prelude::*;

use self::count::{MAX_FOUND, count};
use self::graph::Graph;
pub use self::layer::{Layer, LayerParts};
use self::points::Points;
use self::polar::Polar;
use self::sample::{MixedSample, Sample};
use self::space::Space;
use self::stability::stability;
use crate::labels::members;
use crate::{Choices, Placement, Rows, require};

/// Keeps these draws apart from any others that are made from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"subclass");
/// The items between two looks for a stop.
const PLACED_AT_ONCE: usize = 1 << 15;

/// A search for sub-classes. By default it finds their number too, with seed 0.
///
/// ```
/// use gsmax_analysis::{Rows, Search};
///
/// // One class, made of two rings of points that lie far apart.
/// let point = |at: u16| [f32::from(at).cos() + f32::from(at % 2 * 50), f32::from(at).sin()];
/// let values: Vec<_> = (0..60).flat_map(point).collect();
/// let found = Search::default().run(Rows::new(&values, 2)?, &[0; 60])?;
///
/// assert_eq!(found.layer.groups().width(), 2);
/// assert_ne!(found.placements[0].subclass, found.placements[1].subclass);
/// # Ok::<(), gsmax_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Search {
    counts: Counts,
    seed: u64,
}

#[derive(Debug, Clone, Default)]
enum Counts {
    #[default]
    Found,
    Each(usize),
    PerClass(Vec<usize>),
}

/// What a [`Search`] found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Subclasses {
    /// Places new items. In each group, the neurons run from the largest sub-class down.
    pub layer: Layer,
    /// Where it puts each item of the search.
    pub placements: Vec<Placement>,
    /// For each neuron, from 0 to 1: how nearly other seeds, on other items, find the same
    /// sub-class. Below 0.6 it is not to be trusted.
    pub stability: Vec<f32>,
    /// For each class, the number of sub-classes that the data supports, whatever was asked for.
    /// Where that is 1, any split is arbitrary. It is 0 with too few distinct items to tell.
    pub supported: Vec<usize>,
}

impl Subclasses {
    /// The placements, for scoring.
    pub fn choices(&self) -> Choices {
        let (masked, free) = self.placements.iter().map(|it| (it.subclass, it.free)).unzip();
        Choices::new(self.layer.groups(), masked, free)
    }
}

/// The result in one class.
struct Split {
    centres: Points,
    stability: Vec<f32>,
    supported: usize,
}

impl Search {
    /// The most classes that there may be.
    pub const MAX_CLASSES: usize = 4096;
    /// The most features that an item may have.
    pub const MAX_WIDTH: usize = 16_384;
    /// The most sub-classes that may be asked for in a class.
    pub const MAX_COUNT: usize = 128;

    /// Asks for `count` sub-classes in every class. One with fewer distinct items gets fewer.
    #[must_use]
    pub fn count(self, count: usize) -> Self {
        Self { counts: Counts::Each(count), ..self }
    }

    /// As [`count`](Self::count), with a number for each class.
    #[must_use]
    pub fn counts(self, counts: &[usize]) -> Self {
        Self { counts: Counts::PerClass(counts.to_vec()), ..self }
    }

    /// The same seed gives the same result, with any number of threads.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Searches the rows of `features`, whose classes are `labels`: numbers from 0 with no gaps.
    pub fn run(&self, features: Rows, labels: &[u32]) -> Result<Subclasses> {
        self.run_observed(features, labels, &())
    }

    /// As [`run`](Self::run), but ends with [`Error::Cancelled`] soon after the observer cancels.
    pub fn run_observed(
        &self,
        features: Rows,
        labels: &[u32],
        observer: &dyn Observer,
    ) -> Result<Subclasses> {
        let go_on = || if observer.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) };
        let classes = members(labels);
        let counts = self.check(features, labels, &classes)?;
        let [sampling, fitting, mixing, splitting] =
            [0, 1, 2, 3].map(|branch| Rng::new(self.seed).fork(STREAM).fork(branch));
        let samples: Vec<_> = (classes.par_iter())
            .map(|(class, items)| Sample::new(features, items, sampling.fork(*class as u64)))
            .collect();
        let items: Vec<_> = samples.iter().map(|sample| &sample.items[..]).collect();
        go_on()?;
        let space = Space::fit(features, &items, fitting);
        let mixed = MixedSample::new(labels, mixing, |items| {
            space.polar.apply(&space.project(features, items))
        });

        let split_class = |class: usize| {
            go_on()?;
            let points = space.project(features, items[class]);
            let kept =
                samples[class].without_strays(class as u32, &space.polar.apply(&points), &mixed);
            Ok(Split::new(
                &points.select(kept),
                space.polar,
                counts[class],
                splitting.fork(class as u64),
            ))
        };
        let splits: Vec<_> =
            (0..classes.len()).into_par_iter().map(split_class).collect::<Result<_>>()?;

        let centres: Vec<_> = splits.iter().map(|split| &split.centres).collect();
        let layer = Layer::new(space, &centres, &mixed)?;
        let mut placements = Vec::with_capacity(labels.len());
        for (rows, labels) in features.chunks(PLACED_AT_ONCE).zip(labels.chunks(PLACED_AT_ONCE)) {
            go_on()?;
            placements
                .extend(layer.place(rows, &labels.iter().copied().map(Some).collect::<Vec<_>>())?);
        }
        Ok(Subclasses {
            placements,
            layer,
            stability: splits.iter().flat_map(|split| split.stability.clone()).collect(),
            supported: splits.iter().map(|split| split.supported).collect(),
        })
    }

    /// Refuses what cannot be searched, and gives the [counts](Self::counts_for).
    fn check(
        &self,
        features: Rows,
        labels: &[u32],
        classes: &[(usize, Vec<u32>)],
    ) -> Result<Vec<Option<usize>>> {
        let (rows, items, width, count) =
            (features.len(), labels.len(), features.width(), classes.len());
        require!(rows == items, "there are {rows} rows of features but {items} labels");
        require!(items > 0, "there are no items");
        require!(
            width <= Self::MAX_WIDTH,
            "an item has {width} features, but the limit is {}",
            Self::MAX_WIDTH
        );
        require!(
            count <= Self::MAX_CLASSES,
            "there are {count} classes, but the limit is {}",
            Self::MAX_CLASSES
        );
        for (at, (class, _)) in classes.iter().enumerate() {
            require!(at == *class, "no item has class {at}, though one has class {class}");
        }
        self.counts_for(count)
    }

    /// The count that each of so many classes is to have, if any.
    pub fn counts_for(&self, count: usize) -> Result<Vec<Option<usize>>> {
        let counts = match &self.counts {
            Counts::Found => return Ok(vec![None; count]),
            Counts::Each(each) => &vec![*each; count],
            Counts::PerClass(counts) => counts,
        };
        require!(counts.len() == count, "there are {} counts for {count} classes", counts.len());
        for count in counts {
            let most = Self::MAX_COUNT;
            require!(
                (1..=most).contains(count),
                "{count} sub-classes are asked for, outside 1 to {most}"
            );
        }
        Ok(counts.iter().copied().map(Some).collect())
    }
}

impl Split {
    /// `whitened` has one point or more.
    fn new(whitened: &Points, polar: Polar, asked: Option<usize>, rng: Rng) -> Self {
        let points = polar.apply(whitened);
        if points.len() == 1 {
            return Self { centres: points, stability: vec![1.0], supported: 0 };
        }
        let cuts = Graph::new(&points).cuts(asked.unwrap_or(0).max(MAX_FOUND), rng.fork(0));
        let supported = count(whitened, polar, &cuts, rng.fork(1));
        let centres =
            partition::centres(&points, &cuts, asked.unwrap_or(supported.max(1)), rng.fork(2));
        Self { stability: stability(&points, &centres, rng.fork(3)), centres, supported }
    }
}
