//! The steps of a search, in their order.

use gsmax_analysis::{Halves, Rows, members};
use gsmax_core::rng::Rng;
use gsmax_core::{Device, Result};
use gsmax_observe::Observer;
use rayon::prelude::*;

use crate::count::Counts;
use crate::lesson::Lesson;
use crate::neurons::Neurons;
use crate::noise::evidence;
use crate::prepared::Prepared;
use crate::scale::Scale;
use crate::split::Split;
use crate::survey::Survey;
use crate::training::train;
use crate::witness::Witness;
use crate::{Layer, Search, Subclasses, Untuned, go_on, require};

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
        self.search(device, features, labels, None, observer)
    }

    /// As [`run_observed`](Self::run_observed), for features that were tuned on what an earlier search
    /// found. That one still judges whether a class has parts at all, and how stable they are.
    pub fn run_tuned(
        &self,
        device: &Device,
        features: Rows,
        labels: &[u32],
        untuned: Untuned,
        observer: &dyn Observer,
    ) -> Result<Subclasses> {
        let Untuned { found, rows } = untuned;
        let fits = found.placements.len() == rows.len()
            && rows.iter().all(|&row| (row as usize) < labels.len());
        require!(fits, "the earlier search has other items");
        self.search(device, features, labels, Some(untuned), observer)
    }

    fn search(
        &self,
        device: &Device,
        features: Rows,
        labels: &[u32],
        untuned: Option<Untuned>,
        observer: &dyn Observer,
    ) -> Result<Subclasses> {
        let classes = self.check(features, labels)?;
        let counts = self.counts_for(classes.len())?;
        let [sampling, splitting, training, halving] =
            [0, 1, 2, 3].map(|it| Rng::new(self.seed).fork(STREAM).fork(it));
        // Tuning has done what a metric would.
        let prepared = Prepared::new(features, classes, untuned.is_none(), sampling, observer)?;
        let earlier = |class| untuned?.witness(class, labels);
        let (splits, witnesses) =
            self.splits(&prepared, labels, &counts, &earlier, splitting, observer)?;

        let Prepared { space, mixed, flaws, .. } = prepared;
        let start = Neurons::at_centres(&splits, &mixed)?;
        let mut neurons = train(device, &start, &splits, training, observer)?;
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
        let mut unsorted = Vec::new();
        for ((range, split), witness) in layer.groups().ranges().zip(&splits).zip(&witnesses) {
            let part = |item: u32| order[placements[item as usize].subclass as usize] - range.start;
            let hides_rare_groups = range.len() == 1 && !witness.rare.is_empty();
            match hides_rare_groups {
                true => unsorted.push(0.0),
                false => unsorted.extend(witness.stability(split.common, part)),
            }
            // A rare group stands apart beyond doubt.
            unsorted.resize(range.end, 1.0);
        }
        let stability = order.iter().map(|&old| unsorted[old]).collect();
        let neuron = |old: usize| order.iter().position(|&it| it == old).unwrap_or(old) as u32;
        let kinds = layer
            .groups()
            .ranges()
            .zip(&splits)
            .flat_map(|(range, split)| split.kinds.iter().zip(range));
        let taught = kinds.map(|(&kind, old)| (kind as u32, neuron(old))).collect();
        let twins = splits.iter().flat_map(|it| it.twins.clone()).collect();
        let support = splits.into_iter().map(|split| split.support).collect();
        let numbers = (0..order.len() as u32).collect();
        Ok(Subclasses {
            layer,
            placements,
            stability,
            numbers,
            support,
            taught,
            twins,
            flaws,
            witnesses,
        })
    }

    /// All the classes are surveyed before any is split, since each one's count leans on the others'.
    fn splits(
        &self,
        prepared: &Prepared,
        labels: &[u32],
        counts: &[Option<usize>],
        earlier: &(dyn Fn(usize) -> Option<Witness> + Sync),
        rng: Rng,
        observer: &dyn Observer,
    ) -> Result<(Vec<Split>, Vec<Witness>)> {
        let Prepared { features, space, .. } = prepared;
        let lesson = |class: usize| {
            let own = self.examples.iter().filter(|it| labels[it.item as usize] as usize == class);
            Lesson::new(&Vec::from_iter(own.copied()), space, *features)
        };
        let lessons: Vec<_> = (0..counts.len()).map(lesson).collect();
        let survey = |(class, &asked): (usize, _)| {
            go_on(observer)?;
            let (earlier, rng) = (earlier(class), rng.fork(class as u64));
            let mut rare =
                earlier.as_ref().map_or_else(|| prepared.rare_groups(class), |it| it.rare.clone());
            // An example's part is its kind's.
            rare.retain(|group: &Vec<u32>| {
                !group.iter().any(|it| lessons[class].items.contains(it))
            });
            let items = prepared.common(class, &rare);
            let projected = space.project(*features, &items);
            let survey = Survey::new(
                space.polar.apply(&projected),
                self.granularity,
                asked,
                earlier.is_some(),
                rng,
            );
            let witness = earlier.unwrap_or_else(|| Witness {
                evidence: evidence(&survey, &projected, space.polar, rng.fork(u64::MAX)),
                rare: Vec::new(),
                items,
                drafts: survey.drafts.clone(),
                is_untuned: false,
            });
            Ok((survey, Witness { rare, ..witness }))
        };
        let mut surveys = counts.par_iter().enumerate().map(survey).collect::<Result<Vec<_>>>()?;
        let telling = surveys.iter_mut().filter(|it| it.1.evidence.is_some_and(|it| it >= 1.0));
        Counts::pool(telling.map(|it| &mut it.0.counts).collect());
        let sizes = prepared.sizes();
        let scale = Scale::new(&Vec::from_iter(
            (0..counts.len()).map(|class| (&lessons[class], &surveys[class].0, sizes[class])),
        ));
        let split = |(class, (survey, witness)): (usize, (Survey, Witness))| {
            go_on(observer)?;
            let rng = rng.fork(u64::MAX).fork(class as u64);
            let aim =
                scale.as_ref().map(|it| it.aim(&survey.counts, sizes[class], self.granularity));
            let rare: Vec<_> = witness.rare.iter().map(|it| space.place(*features, it)).collect();
            Ok((
                Split::new(
                    survey,
                    witness.evidence,
                    &rare,
                    self.granularity,
                    counts[class],
                    (&lessons[class], aim),
                    rng,
                ),
                witness,
            ))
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
        require!(
            self.examples.iter().all(|it| (it.item as usize) < items),
            "an example is none of the items"
        );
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
