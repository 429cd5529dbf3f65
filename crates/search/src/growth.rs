//! Adds neurons to an earlier layer for what is new, and leaves its own as they are.

use gsmax_analysis::{Halves, Rows, Scan};
use gsmax_core::rng::Rng;
use gsmax_core::{Groups, Result};

use crate::neurons::Neurons;
use crate::points::Points;
use crate::{Layer, Search, Subclasses, require};

/// So many items of a class stand for it.
const SAMPLE: usize = 8192;
const FEWEST: usize = 8;
/// A new neuron must win so many new items for each old one that it takes.
const OLD_WEIGHT: f32 = 3.0;

/// An earlier layer's way to today's items.
#[derive(Debug, Clone, Copy)]
pub struct Growth<'a> {
    /// The earlier layer.
    pub layer: &'a Layer,
    /// The stability of each of its neurons.
    pub stability: &'a [f32],
    /// The number of each of them.
    pub numbers: &'a [u32],
    /// The number of the first new neuron.
    pub next_number: u32,
    /// Each item's class. The layer's own come first, and each further one has items.
    pub labels: &'a [u32],
    /// Whether each item is unknown to the earlier search.
    pub is_new: &'a [bool],
    /// The seed of every random draw.
    pub seed: u64,
}

/// Some of a class's items.
struct Class {
    points: Points,
    is_new: Vec<bool>,
    /// Each one's sub-class in the fresh search.
    fresh: Vec<u32>,
    /// Its nearest neuron so far, by its place in the group, and its distance from that.
    winners: Vec<(usize, f32)>,
    /// The centre and the offset of each neuron that it has gained.
    added: Vec<(Points, f32)>,
}

impl Growth<'_> {
    /// `fresh` is a search of the same rows that knows nothing of the layer. In each group, the new
    /// neurons come after the old.
    pub fn run(&self, features: Rows, fresh: &Subclasses) -> Result<Subclasses> {
        let (given, fitted) = (features.width(), self.layer.width());
        require!(given == fitted, "the items have {given} features, but the model has {fitted}");
        let (old, rng) = (&self.layer.neurons, Rng::new(self.seed));
        let count =
            self.labels.iter().map(|&it| it as usize + 1).fold(old.groups.count(), usize::max);
        let mut members = vec![Vec::new(); count];
        self.labels.iter().zip(0..).for_each(|(&class, item)| members[class as usize].push(item));
        let sample = |(class, items): (usize, &Vec<u32>)| self.class(class, items, features, fresh);
        let mut classes: Vec<_> = members.iter().enumerate().map(sample).collect();

        let (known, unknown) = classes.split_at_mut(old.groups.count());
        let usual = median(known.iter().flat_map(Class::offsets)).unwrap_or(0.0);
        let gap = median(old.centres.neighbours(1).into_iter().flatten().map(|it| it.0))
            .unwrap_or(f32::MAX);
        let scans = known
            .iter()
            .zip(0..)
            .map(|(class, at)| class.scan(rng.fork(at)))
            .collect::<Result<Vec<_>>>()?;
        let threshold = Scan::threshold(scans.iter());
        for ((class, scan), range) in known.iter_mut().zip(&scans).zip(old.groups.ranges()) {
            let room = Search::MAX_COUNT.saturating_sub(range.len());
            for spot in scan.spots(threshold) {
                class.try_neuron(spot.items.iter().map(|&it| it as usize).collect(), usual, room);
            }
            // Without the old items beside them, only their distance shows that some are new in kind.
            for part in class.parts() {
                let (offset, spread) = class.fit_of(&part);
                if offset - usual > gap.min(spread) / 2.0 {
                    class.try_neuron(part, usual, room);
                }
            }
        }
        for class in unknown {
            class.added = class
                .parts()
                .into_iter()
                .map(|it| (class.points.select(it).mean(), usual))
                .collect();
        }

        let layer = self.joined(&classes, rng)?;
        let placements =
            layer.place(features, &Vec::from_iter(self.labels.iter().copied().map(Some)))?;
        let (mut stability, mut numbers, mut next) =
            (Vec::<f32>::new(), Vec::new(), self.next_number..);
        for (class, range) in layer.groups().ranges().enumerate() {
            let kept = self.kept(class);
            stability.extend(&self.stability[kept.clone()]);
            numbers.extend(
                self.numbers[kept.clone()].iter().copied().chain(&mut next).take(range.len()),
            );
            let pairs = || {
                members[class]
                    .iter()
                    .map(|&it| it as usize)
                    .map(|it| (placements[it].subclass, fresh.placements[it].subclass))
            };
            stability.extend(
                range
                    .skip(kept.len())
                    .map(|neuron| confirmed(neuron as u32, pairs(), &fresh.stability)),
            );
        }
        let support = |items: &Vec<u32>| {
            let neuron = fresh.placements[*items.first()? as usize].subclass as usize;
            Some(
                fresh.support[fresh.layer.groups().ranges().position(|it| it.contains(&neuron))?]
                    .clone(),
            )
        };
        let support = members.iter().map(|items| support(items).unwrap_or_default()).collect();
        Ok(Subclasses {
            layer,
            placements,
            stability,
            numbers,
            support,
            taught: Vec::new(),
            twins: Vec::new(),
            flaws: fresh.flaws.clone(),
            witnesses: Vec::new(),
        })
    }

    /// The earlier neurons of a class.
    fn kept(&self, class: usize) -> std::ops::Range<usize> {
        let groups = self.layer.groups();
        if class < groups.count() { groups.range(class) } else { 0..0 }
    }

    fn class(&self, class: usize, items: &[u32], features: Rows, fresh: &Subclasses) -> Class {
        let some: Vec<_> =
            items.iter().copied().step_by(items.len().div_ceil(SAMPLE).max(1)).collect();
        let points = self.layer.space.place(features, &some);
        let winners = if self.kept(class).is_empty() {
            Vec::new()
        } else {
            self.layer.neurons.winners(class, &points)
        };
        Class {
            is_new: some.iter().map(|&item| self.is_new[item as usize]).collect(),
            fresh: some.iter().map(|&item| fresh.placements[item as usize].subclass).collect(),
            points,
            winners,
            added: Vec::new(),
        }
    }

    fn joined(&self, classes: &[Class], rng: Rng) -> Result<Layer> {
        let (old, mut sizes, mut offsets, mut centres) =
            (&self.layer.neurons, Vec::new(), Vec::new(), Vec::new());
        for (class, Class { added, .. }) in classes.iter().enumerate() {
            sizes.push(self.kept(class).len() + added.len());
            offsets.extend(
                old.offsets[self.kept(class)].iter().copied().chain(added.iter().map(|it| it.1)),
            );
            centres.extend(
                [old.centres.select(self.kept(class))]
                    .into_iter()
                    .chain(added.iter().map(|it| it.0.clone())),
            );
        }
        let (groups, centres) =
            (Groups::ragged(offsets.len(), &sizes)?, Points::stacked(centres.into_iter()));
        let neurons = Neurons { groups, centres, offsets, gain: old.gain };

        // The user's splits rest on the earlier cuts.
        let (cuts, mut planes) = (self.layer.halves.values(), Vec::new());
        let each = cuts.len() / old.groups.width();
        for (class, Class { points, .. }) in classes.iter().enumerate() {
            let kept = &cuts[self.kept(class).start * each..self.kept(class).end * each];
            planes.extend([kept, &neurons.halves(class, points, rng)?[kept.len()..]].concat());
        }
        let halves = Halves::new(planes, neurons.groups.width(), neurons.centres.width)?;
        Ok(Layer { neurons, halves, ..self.layer.clone() })
    }
}

impl Class {
    fn scan(&self, rng: Rng) -> Result<Scan> {
        Ok(Scan::new(
            Rows::new(&self.points.values, self.points.width)?,
            &self.is_new,
            &self.fresh,
            rng,
        ))
    }

    /// The items of each sub-class of the fresh search.
    fn parts(&self) -> Vec<Vec<usize>> {
        sets(&self.fresh)
    }

    /// For each neuron, the offset with which one at the mean of its items would be as near to them.
    fn offsets(&self) -> Vec<f32> {
        let winners: Vec<_> = self.winners.iter().map(|it| it.0 as u32).collect();
        sets(&winners).iter().map(|items| self.fit_of(items).0).collect()
    }

    /// How much nearer some items lie to their mean than to their neurons, and how near that is.
    fn fit_of(&self, items: &[usize]) -> (f32, f32) {
        let residuals = self.points.select(items.iter().copied()).centred();
        let spread = residuals.values.iter().map(|it| it * it).sum::<f32>() / items.len() as f32;
        (
            items.iter().map(|&item| self.winners[item].1).sum::<f32>() / items.len() as f32
                - spread,
            spread,
        )
    }

    /// Adds a neuron around the new ones among some `items`, if it spares the old ones.
    fn try_neuron(&mut self, mut items: Vec<usize>, usual: f32, room: usize) {
        let (mut centre, mut offset, mut distances) = (self.points.select([]), usual, Vec::new());
        for _ in 0..4 {
            items.retain(|&item| self.is_new[item]);
            if items.len() < FEWEST || self.added.len() >= room {
                return;
            }
            (centre, distances) = (self.points.select(items).mean(), Vec::new());
            self.points.for_each_distances(&centre, |_, distance| distances.push(distance[0]));
            (items, offset) = self.claim(&distances, usual);
        }
        let old_ones = |items: &mut dyn Iterator<Item = usize>, neuron| {
            items.filter(|&item| !self.is_new[item] && self.winners[item].0 == neuron).count()
        };
        let last = self.winners.iter().map(|it| it.0).max().unwrap_or(0);
        let robs = |neuron| {
            4 * old_ones(&mut items.iter().copied(), neuron)
                > old_ones(&mut (0..distances.len()), neuron)
        };
        if items.len() >= FEWEST && !(0..=last).any(robs) {
            items
                .iter()
                .for_each(|&item| self.winners[item] = (last + 1, distances[item] + offset));
            self.added.push((centre, offset));
        }
    }

    /// The items that a neuron at these `distances` had best win, and the offset with which it does.
    fn claim(&self, distances: &[f32], least_offset: f32) -> (Vec<usize>, f32) {
        let lead = |item: usize| self.winners[item].1 - distances[item];
        let mut items: Vec<_> =
            (0..distances.len()).filter(|&item| lead(item) > least_offset).collect();
        items.sort_by(|&a, &b| lead(b).total_cmp(&lead(a)));
        let (mut worth, mut best) = (0.0, (0.0, 0));
        for (at, &item) in items.iter().enumerate() {
            worth += if self.is_new[item] { 1.0 } else { -OLD_WEIGHT };
            if worth > best.0 {
                best = (worth, at + 1);
            }
        }
        let offset = match (best.1.checked_sub(1), items.get(best.1)) {
            (Some(last), Some(&next)) => lead(items[last]).midpoint(lead(next)),
            _ => least_offset,
        };
        items.truncate(best.1);
        (items, offset)
    }
}

/// A new neuron's stability: that of the fresh sub-class most like it, times their overlap. `pairs`
/// has both sub-classes of each item.
fn confirmed(neuron: u32, pairs: impl Iterator<Item = (u32, u32)>, stability: &[f32]) -> f32 {
    let (mut shared, mut sizes) = (vec![0.0f32; stability.len()], vec![0.0; stability.len()]);
    for (own, fresh) in pairs {
        shared[fresh as usize] += f32::from(own == neuron);
        sizes[fresh as usize] += 1.0;
    }
    let size: f32 = shared.iter().sum();
    let overlap = |at: usize| shared[at] / (size + sizes[at] - shared[at]).max(1.0);
    (0..stability.len()).map(|at| stability[at] * overlap(at)).fold(0.0, f32::max)
}

fn sets(numbers: &[u32]) -> Vec<Vec<usize>> {
    let all = gsmax_analysis::members(numbers).into_iter();
    all.map(|(_, items)| items.into_iter().map(|it| it as usize).collect()).collect()
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
