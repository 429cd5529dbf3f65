//! Lloyd's k-means from greedy k-means++ starts.

use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::matrix::{dot_products, part_means};
use crate::ranking::{draw, first_largest};

const MAX_ROUNDS: usize = 300;

/// The centres of some clusters, one after another.
pub struct Centres {
    values: Vec<f32>,
    width: usize,
}

impl Centres {
    /// The tightest of `starts` clusterings of one point or more. With fewer distinct points than
    /// `count`, the spare centres repeat others and are nearest to nothing.
    pub fn fit(points: &[f32], width: usize, count: usize, starts: u64, rng: Rng) -> Self {
        let run = |start| {
            let mut centres = Self::spread(points, width, count, rng.fork(start));
            (centres.settle(points), centres)
        };
        let mut runs: Vec<_> = (0..starts).into_par_iter().map(run).collect();
        runs.swap_remove(first_largest(runs.iter().map(|(inertia, _)| -inertia))).1
    }

    /// One centre.
    pub(crate) fn centre(&self, cluster: usize) -> &[f32] {
        &self.values[cluster * self.width..][..self.width]
    }

    /// The nearest centre to each point.
    pub fn nearest(&self, points: &[f32]) -> Vec<usize> {
        // |x - c|² is least where x·c - |c|²/2 is greatest.
        let half_square = |centre: &[f32]| centre.iter().map(|c| c * c).sum::<f32>() / 2.0;
        let halves: Vec<_> = self.values.chunks_exact(self.width).map(half_square).collect();
        let products = dot_products(points, &self.values, self.width);
        let nearest =
            |row: &[f32]| first_largest(row.iter().zip(&halves).map(|(p, half)| p - half));
        products.chunks_exact(halves.len()).map(nearest).collect()
    }

    /// Takes points as centres. Each is the best of a few, drawn in proportion to their squared
    /// distance from the centres so far.
    fn spread(points: &[f32], width: usize, count: usize, rng: Rng) -> Self {
        let points: Vec<_> = points.chunks_exact(width).collect();
        let mut values = points[rng.below(0, points.len() as u32) as usize].to_vec();
        let mut gaps: Vec<_> = points.iter().map(|p| squared_distance(p, &values)).collect();
        for centre in 1..count as u64 {
            let trial = |trial| {
                let candidate = points[draw(&gaps, rng.fork(centre).uniform(trial))];
                let narrowed = |(p, gap): (&&[f32], &f64)| gap.min(squared_distance(p, candidate));
                (candidate, points.iter().zip(&gaps).map(narrowed).collect::<Vec<_>>())
            };
            let mut trials: Vec<_> = (0..2 + (count as f64).ln() as u32).map(trial).collect();
            let best = first_largest(trials.iter().map(|(_, gaps)| -gaps.iter().sum::<f64>()));
            values.extend(trials[best].0);
            gaps = trials.swap_remove(best).1;
        }
        Self { values, width }
    }

    /// Moves the centres until no point changes cluster. Returns the sum of squared distances.
    fn settle(&mut self, points: &[f32]) -> f64 {
        let mut clusters = self.nearest(points);
        for _ in 0..MAX_ROUNDS {
            self.move_to_means(points, &clusters);
            let earlier = std::mem::replace(&mut clusters, self.nearest(points));
            if earlier == clusters {
                break;
            }
        }
        let pairs = points.chunks_exact(self.width).zip(clusters);
        pairs.map(|(point, cluster)| squared_distance(point, self.centre(cluster))).sum()
    }

    /// A centre without points stays where it is.
    fn move_to_means(&mut self, points: &[f32], clusters: &[usize]) {
        let (means, sizes) =
            part_means(points, self.width, clusters, self.values.len() / self.width);
        let moves = self.values.chunks_exact_mut(self.width).zip(means.chunks_exact(self.width));
        for ((centre, mean), _) in moves.zip(sizes).filter(|(_, size)| *size > 0) {
            centre.copy_from_slice(mean);
        }
    }
}

fn squared_distance(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a - b).powi(2)).sum()
}
