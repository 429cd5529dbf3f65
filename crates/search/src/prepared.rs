//! The features made ready for a search: screened, sampled, and with a space to compare them in.

use gsmax_analysis::{Rows, quantile};
use gsmax_core::Result;
use gsmax_core::rng::Rng;
use gsmax_observe::Observer;
use rayon::prelude::*;

use crate::metric::fit_space;
use crate::rare::rare_groups;
use crate::sample::{MixedSample, Sample};
use crate::space::{Centring, Space};
use crate::{Flaws, Screen, go_on};

pub struct Prepared<'a> {
    pub features: Rows<'a>,
    /// The items of each class that have no wild cell.
    classes: Vec<Vec<u32>>,
    samples: Vec<Sample>,
    pub space: Space,
    pub mixed: MixedSample,
    pub flaws: Flaws,
}

impl<'a> Prepared<'a> {
    /// `classes` has the items of each.
    pub fn new(
        features: Rows<'a>,
        classes: Vec<Vec<u32>>,
        learns_metric: bool,
        rng: Rng,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let screen = Screen::fit(features);
        let first_wild = |row| Some((row, screen.wild(features.row(row)).next()?));
        let wild_cells: Vec<_> =
            (0..features.len()).into_par_iter().filter_map(first_wild).collect();
        let classes: Vec<_> = classes.into_iter().map(|items| sane(items, &wild_cells)).collect();
        let row_numbers = screen.ignored.clone();
        let centring = Centring::fit(features, &classes.concat(), screen);

        let sample = |(class, items): (usize, &Vec<u32>)| {
            go_on(observer)?;
            Ok(Sample::new(features, &centring, items, rng.fork(0).fork(class as u64)))
        };
        let samples = classes.par_iter().enumerate().map(sample).collect::<Result<Vec<_>>>()?;
        let flaws =
            Flaws { row_numbers, wild_cells, copies: samples.iter().map(|it| it.copies).sum() };

        let (mixed, labels, rate) = MixedSample::items(&samples, rng.fork(1));
        let items: Vec<_> = samples.iter().map(|sample| &sample.items[..]).collect();
        let judged = learns_metric.then_some((&mixed[..], &labels[..]));
        let space = fit_space(features, centring, &items, judged, rng.fork(2));
        let mixed = MixedSample::new(space.place(features, &mixed), labels, rate);
        Ok(Self { features, classes, samples, space, mixed, flaws })
    }

    /// The number of each class's items.
    pub fn sizes(&self) -> Vec<usize> {
        self.classes.iter().map(Vec::len).collect()
    }

    /// The items of each of a class's rare groups.
    pub fn rare_groups(&self, class: usize) -> Vec<Vec<u32>> {
        let Self { features, space, mixed, .. } = self;
        let mut groups =
            rare_groups(*features, space, &self.classes[class], &self.samples[class].items);
        groups.retain(|group| {
            let crowding = mixed.crowding(class as u32, &space.place(*features, group), 1.0);
            quantile(crowding.into_iter(), 0.5) <= 1.0
        });
        groups
    }

    /// The items that a class's drafts are made of: neither `rare`, nor deep among other classes.
    pub fn common(&self, class: usize, rare: &[Vec<u32>]) -> Vec<u32> {
        let (Self { features, space, mixed, .. }, sample) = (self, &self.samples[class]);
        let points = space.place(*features, &sample.items);
        let natives = sample.without_strays(class as u32, &points, mixed).into_iter();
        let is_common = |item: &u32| rare.iter().all(|group| !group.contains(item));
        natives.map(|at| sample.items[at]).filter(is_common).collect()
    }
}

/// The `items` of a class that have no wild cell, unless all have one.
fn sane(items: Vec<u32>, wild_cells: &[(usize, usize)]) -> Vec<u32> {
    let is_sane =
        |&item: &u32| wild_cells.binary_search_by_key(&(item as usize), |it| it.0).is_err();
    let sane: Vec<_> = items.iter().copied().filter(is_sane).collect();
    if sane.is_empty() { items } else { sane }
}
