//! The steps of a search, in their order.

use gsmax_analysis::{Halves, Rows, members};
use gsmax_core::rng::Rng;
use gsmax_core::{Device, Result};
use gsmax_observe::Observer;
use rayon::prelude::*;

use crate::count::Counts;
use crate::neurons::Neurons;
use crate::points::Points;
use crate::prepared::Prepared;
use crate::split::Split;
use crate::survey::Survey;
use crate::training::train;
use crate::{Layer, Search, Stage, Subclasses, go_on, require};

/// Keeps these draws apart from any others that are made from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"subclass");
/// The items between two looks for a stop.
const PLACED_AT_ONCE: usize = 1 << 15;

impl Search {
    /// Searches the rows of `features`, whose classes are `labels`: numbers from 0 with no gaps. The
    /// layer trains on `device`.
    pub fn run(&self, device: &Device, features: Rows, labels: &[u32]) -> Result<Subclasses> {
        self.run_observed(device, features, labels, &())
    }

    /// As [`run`](Self::run), but ends with [`Cancelled`](gsmax_core::Error::Cancelled) soon after the observer cancels.
    pub fn run_observed(
        &self,
        device: &Device,
        features: Rows,
        labels: &[u32],
        observer: &dyn Observer,
    ) -> Result<Subclasses> {
        let classes = self.check(features, labels)?;
        let counts = self.counts_for(classes.len())?;
        let [sampling, splitting, training, halving] =
            [0, 1, 2, 3].map(|it| Rng::new(self.seed).fork(STREAM).fork(it));
        let learns_metric = self.has(Stage::Metric);
        let prepared = Prepared::new(features, classes, learns_metric, sampling, observer)?;
        let splits = self.splits(&prepared, &counts, splitting, observer)?;

        let Prepared { space, mixed, flaws, .. } = prepared;
        let mut neurons = Neurons::at_centres(&splits, &mixed)?;
        if self.has(Stage::Training) {
            neurons =
                train(device, &neurons, &splits, self.has(Stage::Groups), training, observer)?;
        }
        neurons.revive(&splits);
        let order = neurons.sort_by_size(&splits);
        let halve = |(class, split): (usize, &Split)| neurons.halves(class, &split.points, halving);
        let planes = splits.par_iter().enumerate().map(halve).collect::<Result<Vec<_>>>()?.concat();
        let halves = Halves::new(planes, neurons.groups.width(), neurons.centres.width)?;
        let layer = Layer::new(space, neurons, halves, &mixed)?;

        let mut placements = Vec::with_capacity(labels.len());
        for (rows, labels) in features.chunks(PLACED_AT_ONCE).zip(labels.chunks(PLACED_AT_ONCE)) {
            go_on(observer)?;
            placements
                .extend(layer.place(rows, &Vec::from_iter(labels.iter().copied().map(Some)))?);
        }
        let unsorted: Vec<_> = splits.iter().flat_map(|split| &split.stability).collect();
        let stability = order.iter().map(|&old| *unsorted[old]).collect();
        let support = splits.into_iter().map(|split| split.support).collect();
        let numbers = (0..order.len() as u32).collect();
        Ok(Subclasses { layer, placements, stability, numbers, support, flaws })
    }

    /// All the classes are surveyed before any is split, since each one's count leans on the others'.
    fn splits(
        &self,
        prepared: &Prepared,
        counts: &[Option<usize>],
        rng: Rng,
        observer: &dyn Observer,
    ) -> Result<Vec<Split>> {
        let survey = |(class, &asked)| {
            go_on(observer)?;
            let ((common, rare), rng) =
                (prepared.sorted_out(class), rng.fork(0).fork(class as u64));
            Ok((Survey::new(&common, prepared.space.polar, self, asked, rng), rare))
        };
        let mut surveys = counts.par_iter().enumerate().map(survey).collect::<Result<Vec<_>>>()?;
        let telling = surveys.iter_mut().filter(|it| it.0.evidence.is_some_and(|it| it >= 1.0));
        Counts::pool(telling.map(|it| &mut it.0.counts).collect());
        let split = |(class, (survey, rare)): (usize, (Survey, Vec<Points>))| {
            go_on(observer)?;
            Ok(Split::new(survey, &rare, self, counts[class], rng.fork(1).fork(class as u64)))
        };
        surveys.into_par_iter().enumerate().map(split).collect()
    }

    /// Refuses what cannot be searched, and gives the items of each class.
    fn check(&self, features: Rows, labels: &[u32]) -> Result<Vec<Vec<u32>>> {
        let classes = members(labels);
        let (rows, items, width, count) =
            (features.len(), labels.len(), features.width(), classes.len());
        let (max_width, max_classes) = (Self::MAX_WIDTH, Self::MAX_CLASSES);
        require!(rows == items, "there are {rows} rows of features but {items} labels");
        require!(items > 0, "there are no items");
        require!(width <= max_width, "an item has {width} features, but the limit is {max_width}");
        require!(count <= max_classes, "there are {count} classes, but the limit is {max_classes}");
        for (at, (class, _)) in classes.iter().enumerate() {
            require!(at == *class, "no item has class {at}, though one has class {class}");
        }
        let (granularity, (least, most)) = (self.granularity, Self::GRANULARITIES.into_inner());
        require!(
            Self::GRANULARITIES.contains(&granularity),
            "the granularity is {granularity}, outside {least} to {most}"
        );
        Ok(classes.into_iter().map(|(_, items)| items).collect())
    }
}
