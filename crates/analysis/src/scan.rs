//! Finds where flagged items gather: a scan statistic over balls of near neighbours.
//!
//! Among thousands of balls, some hold many flags by chance. So the same balls are scanned again with
//! the flags shuffled, and a ball counts only if it beats nearly all of those scans. The caller's groups
//! are far fewer than the balls, so chance lifts them less, and they get the difference as a head start.

use std::collections::BTreeMap;

use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::matrix::{dot, dot_products, part_means};
use crate::{Rows, members, quantile};

/// With the second best of these as the threshold, chance gives a spot once in a hundred times.
const SHUFFLES: usize = 199;
/// The quantile of the 20th greatest shuffle, at which balls and groups are compared.
const SELDOM: f64 = 0.905;
const SEEDS: usize = 1024;
/// A ball's centre is the mean of so many items around a seed.
const CORES: [usize; 2] = [8, 32];
const SMALLEST: usize = 6;
const LARGEST: usize = 2048;
const MAX_SPOTS: usize = 10;
/// A plain two-sided bound at 95% has this surprise, which is ln 40.
const PLAIN: f64 = 3.689;
/// So many balls' distances are held at once on a thread.
const PANEL: usize = 32;

/// Items that lie together, and of which unusually many are flagged.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// From the middle of its flagged items outward.
    pub items: Vec<u32>,
    /// How many of them are flagged.
    pub flagged: usize,
    /// The log of how much better its own rate of flags explains them than the whole set's does.
    pub surprise: f64,
    /// How much less surprise it needs than a ball, if it is a whole group.
    head_start: f64,
}

/// The spots in one set of items, and what chance gives there.
#[derive(Debug, Clone)]
pub struct Scan {
    /// From the most surprising down. No two share an item.
    spots: Vec<Spot>,
    /// The greatest surprise of each shuffle, with any head start.
    by_chance: Vec<f64>,
}

/// Items from a centre outward. Any start of the list is a ball, unless it counts only whole.
struct Ball {
    items: Vec<u32>,
    is_whole: bool,
}

impl Scan {
    /// Scans `points`, of which each has a flag. `groups` divides them into sets that are tried too.
    pub fn new(points: Rows, flags: &[bool], groups: &[u32], rng: Rng) -> Self {
        let flagged = flags.iter().filter(|&&it| it).count();
        if flagged == 0 || flagged == flags.len() {
            return Self { spots: Vec::new(), by_chance: vec![0.0; SHUFFLES] };
        }
        let (all, width) = (Vec::from_iter(0..flags.len() as u32), points.width());
        let directions = points.directions(&all, &points.mean());
        let (mut balls, rate) =
            (balls(&directions, width, groups, rng.fork(0)), flagged as f64 / flags.len() as f64);
        let [of_balls, of_groups] = by_chance(&balls, flags, rate, rng.fork(1));
        let seldom = |all: &[f64]| quantile(all.iter().copied(), SELDOM);
        let head_start = (seldom(&of_balls) - seldom(&of_groups)).max(0.0);
        let by_chance =
            of_balls.iter().zip(of_groups).map(|(ball, group)| ball.max(group + head_start));
        let (by_chance, mut spots) = (by_chance.collect(), Vec::new());
        while spots.len() < MAX_SPOTS
            && let Some(mut spot) = best(&balls, flags, rate, head_start)
        {
            let mut is_taken = vec![false; flags.len()];
            spot.items.iter().for_each(|&item| is_taken[item as usize] = true);
            balls.iter_mut().for_each(|ball| ball.items.retain(|&item| !is_taken[item as usize]));
            let row = |item: u32| &directions[item as usize * width..][..width];
            let middle = mean(
                &directions,
                width,
                spot.items.iter().copied().filter(|&it| flags[it as usize]),
            );
            spot.items.sort_by(|&a, &b| dot(row(b), &middle).total_cmp(&dot(row(a), &middle)));
            spots.push(spot);
        }
        Self { spots, by_chance }
    }

    /// The surprise that chance hardly ever passes in any of these scans.
    pub fn threshold<'a>(scans: impl Iterator<Item = &'a Self> + Clone) -> f64 {
        let most = |shuffle| scans.clone().map(|it| it.by_chance[shuffle]).fold(PLAIN, f64::max);
        let mut all: Vec<_> = (0..SHUFFLES).map(most).collect();
        all.sort_by(f64::total_cmp);
        all[SHUFFLES - 2]
    }

    /// The spots that pass a [threshold](Self::threshold).
    pub fn spots(&self, threshold: f64) -> impl Iterator<Item = &Spot> {
        self.spots.iter().filter(move |spot| spot.passes(threshold))
    }

    /// Also those that chance may explain, since they were picked among so many.
    pub fn candidates(&self) -> &[Spot] {
        &self.spots
    }
}

impl Spot {
    /// Whether it passes a [threshold](Scan::threshold).
    pub fn passes(&self, threshold: f64) -> bool {
        self.surprise > self.needs(threshold) * (1.0 + 1e-9)
    }

    /// The lowest and highest rates of flags beside which its own is no more surprising than a
    /// [threshold](Scan::threshold). They are wider than usual, since it was picked for its rate.
    pub fn bounds(&self, threshold: f64) -> [f64; 2] {
        let own = self.flagged as f64 / self.items.len() as f64;
        [0.0, 1.0].map(|mut outside: f64| {
            let mut inside = own;
            for _ in 0..40 {
                let rate = inside.midpoint(outside);
                let fits = self.items.len() as f64 * divergence(own, rate) <= self.needs(threshold);
                *(if fits { &mut inside } else { &mut outside }) = rate;
            }
            inside
        })
    }

    fn needs(&self, threshold: f64) -> f64 {
        (threshold - self.head_start).max(PLAIN)
    }
}

impl Ball {
    /// Each size that is tried, with the items that it adds to the one before.
    fn shells(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let (len, mut before) = (self.items.len(), 0);
        let first = if self.is_whole { len.max(SMALLEST) } else { SMALLEST };
        let sizes = std::iter::successors(Some(first), |size| Some(size + size / 6));
        sizes
            .take_while(move |&size| size <= len)
            .map(move |size| (size, &self.items[std::mem::replace(&mut before, size)..size]))
    }
}

/// They do not depend on the flags, so the shuffles can share them.
fn balls(directions: &[f32], width: usize, groups: &[u32], rng: Rng) -> Vec<Ball> {
    let len = groups.len();
    let around = |centres: &[f32], count: usize| -> Vec<Vec<u32>> {
        let panel = |centres: &[f32]| {
            let products = dot_products(centres, directions, width);
            products.chunks(len).map(|row| largest(row, count.min(len))).collect::<Vec<_>>()
        };
        centres.par_chunks(PANEL * width).flat_map_iter(panel).collect()
    };
    let seeds = (0..len.min(SEEDS) as u32).map(|at| rng.shuffled(at, len as u32) as usize);
    let seeds: Vec<_> =
        seeds.flat_map(|item| &directions[item * width..][..width]).copied().collect();
    let cores =
        |near: Vec<u32>| CORES.map(|core| mean(directions, width, near.iter().copied().take(core)));
    let groups: Vec<_> = members(groups).into_iter().map(|(_, items)| items).collect();
    let centres = around(&seeds, CORES[1]).into_iter().flat_map(cores);
    let centres =
        centres.chain(groups.iter().map(|items| mean(directions, width, items.iter().copied())));
    let lists = around(&centres.flatten().collect::<Vec<_>>(), (len / 2).clamp(1, LARGEST));
    let whole = groups.into_iter().map(|items| Ball { items, is_whole: true });
    lists.into_iter().map(|items| Ball { items, is_whole: false }).chain(whole).collect()
}

/// The most surprising ball, if any is so at all.
fn best(balls: &[Ball], flags: &[bool], rate: f64, head_start: f64) -> Option<Spot> {
    let mut best = (PLAIN, 0.0, &[][..], 0);
    for ball in balls {
        let (mut flagged, head_start) = (0, if ball.is_whole { head_start } else { 0.0 });
        for (size, added) in ball.shells() {
            flagged += added.iter().filter(|&&item| flags[item as usize]).count();
            let surprise = surprise(flagged, size, rate);
            if surprise > PLAIN && surprise + head_start > best.0 + best.1 {
                best = (surprise, head_start, &ball.items[..size], flagged);
            }
        }
    }
    let (surprise, head_start, items, flagged) = best;
    (flagged > 0).then(|| Spot { items: items.into(), flagged, surprise, head_start })
}

/// The greatest surprise of each shuffle among the balls, and among the whole groups.
fn by_chance(balls: &[Ball], flags: &[bool], rate: f64, rng: Rng) -> [Vec<f64>; 2] {
    let len = flags.len() as u32;
    let shuffle = |item, turn: usize| flags[rng.fork(turn as u64).shuffled(item, len) as usize];
    let shuffled: Vec<[bool; SHUFFLES]> = (0..len)
        .into_par_iter()
        .map(|item| std::array::from_fn(|turn| shuffle(item, turn)))
        .collect();
    // Among balls of one size, the one with the most flags is the most surprising.
    let mut most = [BTreeMap::new(), BTreeMap::new()];
    for ball in balls {
        let mut counts = [0u32; SHUFFLES];
        for (size, added) in ball.shells() {
            for &item in added {
                counts
                    .iter_mut()
                    .zip(&shuffled[item as usize])
                    .for_each(|(count, &flag)| *count += u32::from(flag));
            }
            let most = most[usize::from(ball.is_whole)].entry(size).or_insert(counts);
            most.iter_mut().zip(counts).for_each(|(most, count)| *most = count.max(*most));
        }
    }
    most.map(|most| {
        let greatest = |turn: usize| {
            most.iter()
                .map(|(&size, counts)| surprise(counts[turn] as usize, size, rate))
                .fold(0.0, f64::max)
        };
        (0..SHUFFLES).map(greatest).collect()
    })
}

/// How many flagged items lie in groups that have far more of them than their `rates` and chance explain. Each
/// group's tally is its flagged items and its size.
pub fn gathered(tallies: &[(usize, usize)], rates: impl Iterator<Item = f64>) -> usize {
    let bar = PLAIN + (tallies.len() as f64).ln();
    let stands_out =
        |&(&(flagged, size), rate): &(&(usize, usize), f64)| surprise(flagged, size, rate) > bar;
    tallies.iter().zip(rates).filter(stands_out).map(|(tally, _)| tally.0).sum()
}

fn surprise(flagged: usize, size: usize, rate: f64) -> f64 {
    let own = flagged as f64 / size as f64;
    if own > rate { size as f64 * divergence(own, rate) } else { 0.0 }
}

/// The Kullback-Leibler divergence between two coins.
fn divergence(own: f64, other: f64) -> f64 {
    let term = |own: f64, other: f64| if own > 0.0 { own * (own / other).ln() } else { 0.0 };
    term(own, other) + term(1.0 - own, 1.0 - other)
}

/// The places of the `count` largest values, the largest first.
fn largest(values: &[f32], count: usize) -> Vec<u32> {
    let mut all: Vec<_> = values.iter().copied().zip(0..).collect();
    let order = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    all.select_nth_unstable_by(count - 1, order);
    all[..count].sort_unstable_by(order);
    all[..count].iter().map(|it| it.1).collect()
}

fn mean(points: &[f32], width: usize, items: impl Iterator<Item = u32>) -> Vec<f32> {
    let rows: Vec<_> =
        items.flat_map(|item| &points[item as usize * width..][..width]).copied().collect();
    part_means(&rows, width, &vec![0; rows.len() / width], 1).0
}
