//! Drafts a class, and weighs the evidence that it has parts at all.

use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::count::Counts;
use crate::draft::Draft;
use crate::neighbours::Neighbours;
use crate::noise::Noise;
use crate::points::Points;
use crate::polar::Polar;
use crate::{Search, Stage};

const DRAFTS: u64 = 8;
/// In a smaller class there is no telling.
const MIN_ITEMS: usize = 12;
/// A draft starts from this many parts, or from more if the count comes near it.
const FIRST_PARTS: usize = 50;
/// Its parts have no fewer items than this on average, unless more parts are asked for.
const PART_ITEMS: usize = 6;

pub struct Survey {
    /// In polar form.
    pub points: Points,
    pub neighbours: Neighbours,
    pub drafts: Vec<Draft>,
    pub counts: Counts,
    /// That the class has parts; from 1 up it has. A class that is too small has none either way.
    pub evidence: Option<f32>,
    /// The most parts that the drafts could have shown.
    pub ceiling: usize,
}

impl Survey {
    /// `projected` has one point or more.
    pub fn new(
        projected: &Points,
        polar: Polar,
        search: &Search,
        asked: Option<usize>,
        rng: Rng,
    ) -> Self {
        let (points, smooths) = (polar.apply(projected), search.has(Stage::Smoothing));
        let (neighbours, len, asked) = (Neighbours::new(&points), points.len(), asked.unwrap_or(2));
        let ceiling = (len / PART_ITEMS).min(2 * Search::MAX_COUNT).max(asked).min(len);
        let mut most = FIRST_PARTS.max(2 * asked).min(ceiling);
        let (drafts, counts) = loop {
            let draft = |number| Draft::new(&points, &neighbours, most, smooths, rng.fork(number));
            let number = if search.has(Stage::Consensus) { DRAFTS } else { 1 };
            let drafts: Vec<_> = (0..number).into_par_iter().map(draft).collect();
            let counts = Counts::new(&drafts, most.min(Search::MAX_COUNT), len);
            let wanted = counts.best() as f32 * search.granularity.max(1.0);
            if most == ceiling || wanted < 0.8 * most as f32 {
                break (drafts, counts);
            }
            most = (3 * most).min(ceiling);
        };
        let draft = |cloud: &Points, rng| {
            let points = polar.apply(cloud);
            Draft::new(&points, &Neighbours::new(&points), most, smooths, rng)
        };
        let evidence = (len >= MIN_ITEMS)
            .then(|| Noise::like(projected, draft, rng.fork(u64::MAX)).evidence(&counts));
        Self {
            points,
            neighbours,
            drafts,
            counts,
            evidence,
            ceiling: ceiling.min(Search::MAX_COUNT),
        }
    }
}
