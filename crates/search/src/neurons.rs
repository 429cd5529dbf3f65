//! A layer's neurons. Each one's logit falls with the square of a point's distance from its centre.

use std::cmp::Reverse;
use std::ops::Range;

use gsmax_analysis::matrix::squared_length;
use gsmax_analysis::{Halves, Rows, first_largest, part_count};
use gsmax_core::rng::Rng;
use gsmax_core::{Groups, Result};

use crate::gain::gain;
use crate::points::Points;
use crate::sample::MixedSample;
use crate::split::Split;

#[derive(Debug, Clone, PartialEq)]
pub struct Neurons {
    pub groups: Groups,
    pub centres: Points,
    /// What is added to the squared distance from each centre.
    pub offsets: Vec<f32>,
    /// From a squared distance to a logit.
    pub gain: f32,
}

impl Neurons {
    /// One for each part of each class.
    pub fn at_centres(splits: &[Split], mixed: &MixedSample) -> Result<Self> {
        let sizes: Vec<_> = splits.iter().map(|split| part_count(&split.parts)).collect();
        let groups = Groups::ragged(sizes.iter().sum(), &sizes)?;
        let centres = Points::stacked(
            splits.iter().zip(&sizes).map(|(it, &size)| it.points.means(&it.parts, size).0),
        );
        let gain = gain(&centres, &groups, mixed);
        Ok(Self { offsets: vec![0.0; groups.width()], groups, centres, gain })
    }

    /// Hands `visit` each point's squared distances from the centres, with their offsets.
    pub fn for_each_distances(&self, points: &Points, mut visit: impl FnMut(&[f32])) {
        let mut sums = self.offsets.clone();
        points.for_each_distances(&self.centres, |_, distances| {
            let terms = distances.iter().zip(&self.offsets);
            sums.iter_mut()
                .zip(terms)
                .for_each(|(sum, (distance, offset))| *sum = distance + offset);
            visit(&sums);
        });
    }

    /// For each point, how many logits the best neuron of `class` is ahead of all others.
    pub fn leads(&self, class: usize, points: &Points) -> Vec<f32> {
        let (own, mut leads) = (self.groups.range(class), Vec::with_capacity(points.len()));
        let least = |distances: &[f32]| distances.iter().copied().fold(f32::INFINITY, f32::min);
        self.for_each_distances(points, |all| {
            let rival = least(&all[..own.start]).min(least(&all[own.end..]));
            leads.push(self.gain * (least(&all[own.clone()]) - rival));
        });
        leads
    }

    /// Draws each neuron that wins no point just near enough to win the one that it misses least.
    pub fn revive(&mut self, splits: &[Split]) {
        for (range, split) in self.groups.clone().ranges().zip(splits) {
            let mut table = self.distances_within(range.clone(), &split.points);
            for neuron in 0..range.len() {
                let wins = wins(&table);
                let spare = table.iter().filter(|row| wins[nearest(row)] > 1);
                let miss = spare.map(|row| row[neuron] - row[nearest(row)]).reduce(f32::min);
                if let (0, Some(miss)) = (wins[neuron], miss) {
                    let shift = 1.01 * miss + 1e-5;
                    self.offsets[range.start + neuron] -= shift;
                    table.iter_mut().for_each(|row| row[neuron] -= shift);
                }
            }
        }
    }

    /// Renumbers each group from the neuron that wins most points down. Gives each one's old number.
    pub fn sort_by_size(&mut self, splits: &[Split]) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.groups.width());
        for (range, split) in self.groups.ranges().zip(splits) {
            let wins = wins(&self.distances_within(range.clone(), &split.points));
            order[range.clone()].sort_by_key(|neuron| Reverse(wins[neuron - range.start]));
        }
        self.centres = self.centres.select(order.iter().copied());
        self.offsets = order.iter().map(|&old| self.offsets[old]).collect();
        order
    }

    /// The [planes](Halves::values) that cut the neurons of a class, from its `points`.
    pub fn halves(&self, class: usize, points: &Points, rng: Rng) -> Result<Vec<f32>> {
        let winners: Vec<_> = self.winners(class, points).iter().map(|it| it.0 as u32).collect();
        let (rows, count) =
            (Rows::new(&points.values, points.width)?, self.groups.range(class).len());
        Ok(Halves::fit(rows, &winners, count, rng.fork(class as u64)).values().into())
    }

    /// For each point, the place in the group of the nearest neuron of a class, and its distance.
    pub fn winners(&self, class: usize, points: &Points) -> Vec<(usize, f32)> {
        let table = self.distances_within(self.groups.range(class), points);
        table.iter().map(|row| (nearest(row), row[nearest(row)])).collect()
    }

    /// For each point, its distances from the neurons of one group.
    fn distances_within(&self, group: Range<usize>, points: &Points) -> Vec<Vec<f32>> {
        let mut table = Vec::with_capacity(points.len());
        points.for_each_distances(&self.centres.select(group.clone()), |_, distances| {
            table.push(
                distances.iter().zip(&self.offsets[group.clone()]).map(|(a, b)| a + b).collect(),
            );
        });
        table
    }

    /// The weights and biases of a linear layer on `(point - origin) / unit`. Its logits differ from
    /// these neurons' only by a term that all share.
    pub fn to_linear(&self, origin: &[f32], unit: f32) -> (Vec<f32>, Vec<f32>) {
        let origins = origin.iter().cycle();
        let centres: Vec<_> =
            self.centres.values.iter().zip(origins).map(|(it, origin)| it - origin).collect();
        let bias = |(centre, offset): (&[f32], &f32)| self.gain * (squared_length(centre) + offset);
        let biases = centres.chunks_exact(origin.len()).zip(&self.offsets).map(bias).collect();
        (centres.iter().map(|it| -2.0 * self.gain * unit * it).collect(), biases)
    }

    /// The reverse of [`to_linear`](Self::to_linear).
    pub fn with_linear(
        &self,
        (weights, biases): (&[f32], &[f32]),
        origin: &[f32],
        unit: f32,
    ) -> Self {
        let centres: Vec<_> = weights.iter().map(|it| it / (-2.0 * self.gain * unit)).collect();
        let offset = |(centre, bias): (&[f32], &f32)| bias / self.gain - squared_length(centre);
        let offsets = centres.chunks_exact(origin.len()).zip(biases).map(offset).collect();
        let values =
            centres.iter().zip(origin.iter().cycle()).map(|(it, origin)| it + origin).collect();
        Self { centres: Points { values, width: origin.len() }, offsets, ..self.clone() }
    }
}

fn nearest(distances: &[f32]) -> usize {
    first_largest(distances.iter().map(|distance| -distance))
}

/// How many rows each column is the nearest of.
fn wins(table: &[Vec<f32>]) -> Vec<usize> {
    let mut wins = vec![0; table[0].len()];
    table.iter().for_each(|row| wins[nearest(row)] += 1);
    wins
}
