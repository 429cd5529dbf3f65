//! A partition of points that are known only by their dot products.
//!
//! Each part keeps its sum's product with every point. Moving a point, or merging two parts, then
//! takes one pass over the points whatever their width, so a whole hierarchy costs little.

use gsmax_analysis::{draw, first_largest};
use gsmax_core::rng::Rng;

/// The dot product of every point with every point.
pub struct Gram {
    values: Vec<f32>,
    squares: Vec<f32>,
}

pub struct Parts<'a> {
    gram: &'a Gram,
    /// Each point's part. No part is empty.
    pub of: Vec<usize>,
    pub sizes: Vec<usize>,
    products: Vec<Vec<f32>>,
}

impl Gram {
    pub fn new(values: Vec<f32>) -> Self {
        let squares = values.iter().step_by(values.len().isqrt() + 1).copied().collect();
        Self { values, squares }
    }

    fn len(&self) -> usize {
        self.squares.len()
    }

    fn row(&self, point: usize) -> &[f32] {
        &self.values[point * self.len()..][..self.len()]
    }

    /// The squared distances from one point.
    fn distances(&self, point: usize) -> impl Iterator<Item = f32> {
        let (own, pairs) = (self.squares[point], self.row(point).iter().zip(&self.squares));
        pairs.map(move |(product, square)| (own + square - 2.0 * product).max(0.0))
    }
}

impl<'a> Parts<'a> {
    /// Up to `count` parts by k-means, from a greedy k-means++ start.
    pub fn clustered(gram: &'a Gram, count: usize, rounds: usize, rng: Rng) -> Self {
        let first = rng.below(0, gram.len() as u32) as usize;
        let mut gaps: Vec<_> = gram.distances(first).map(f64::from).collect();
        let mut of = vec![0; gram.len()];
        for part in 1..count {
            let trials = (0..2 + (count as f64).ln() as u32)
                .map(|it| draw(&gaps, rng.fork(part as u64).uniform(it)));
            let trials: Vec<_> = trials.collect();
            let left = |&point: &usize| {
                -gram.distances(point).zip(&gaps).map(|(it, gap)| gap.min(it.into())).sum::<f64>()
            };
            let centre = trials[first_largest(trials.iter().map(left))];
            for ((distance, gap), of) in gram.distances(centre).zip(&mut gaps).zip(&mut of) {
                if f64::from(distance) < *gap {
                    (*gap, *of) = (distance.into(), part);
                }
            }
        }
        let mut parts =
            Self { gram, of, sizes: vec![0; count], products: vec![vec![0.0; gram.len()]; count] };
        (0..gram.len()).for_each(|point| parts.count_in(point, 1));
        parts.drop_empty();
        (0..rounds).find(|_| !parts.settle());
        parts
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// One round of k-means. Says whether any point has moved.
    pub fn settle(&mut self) -> bool {
        let mut best = vec![(f32::INFINITY, 0u32); self.of.len()];
        for (part, square) in self.squares().into_iter().enumerate() {
            let size = self.sizes[part] as f32;
            for (best, product) in best.iter_mut().zip(&self.products[part]) {
                let cost = square / (size * size) - 2.0 / size * product;
                *best = if cost < best.0 { (cost, part as u32) } else { *best };
            }
        }
        let mut has_moved = false;
        for (point, (_, part)) in best.into_iter().enumerate() {
            if self.of[point] != part as usize {
                self.count_in(point, -1);
                (self.of[point], has_moved) = (part as usize, true);
                self.count_in(point, 1);
            }
        }
        self.drop_empty();
        has_moved
    }

    pub fn merge(&mut self, kept: usize, gone: usize) {
        let products = std::mem::take(&mut self.products[gone]);
        self.products[kept].iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
        self.sizes[kept] += std::mem::take(&mut self.sizes[gone]);
        self.of.iter_mut().filter(|part| **part == gone).for_each(|part| *part = kept);
        self.drop_empty();
    }

    /// What k-means makes as large as it can.
    pub fn tightness(&self) -> f32 {
        self.squares().iter().zip(&self.sizes).map(|(square, &size)| square / size as f32).sum()
    }

    /// How much nearer a point is to the others of its part than to those of the next, by squared
    /// distances: 1 for parts that lie far apart, and 0 for no better than chance. Each part's sum.
    pub fn silhouettes(&self) -> Vec<f32> {
        let squares = &self.gram.squares;
        let (mut own, mut next) = (vec![0.0; squares.len()], vec![f32::INFINITY; squares.len()]);
        let totals = self.totals(|point, _| squares[point]);
        for (part, (total, products)) in totals.into_iter().zip(&self.products).enumerate() {
            let size = self.sizes[part] as f32;
            for (point, (product, square)) in products.iter().zip(squares).enumerate() {
                let mean = (square + (total - 2.0 * product) / size).max(0.0);
                match self.of[point] == part {
                    true => own[point] = mean * size / (size - 1.0),
                    false => next[point] = next[point].min(mean),
                }
            }
        }
        // A point that is alone, or has no other part to go to, counts as 0.
        self.totals(|point, _| {
            let score = (next[point] - own[point]) / own[point].max(next[point]);
            if score.is_finite() { score } else { 0.0 }
        })
    }

    /// The squared distance from each part's centre to each other's.
    pub fn distances(&self) -> Vec<f32> {
        let (count, sizes) = (self.count(), &self.sizes);
        let sums: Vec<_> =
            self.products.iter().map(|it| self.totals(|point, _| it[point])).collect();
        let product = |a: usize, b: usize| sums[a][b] / (sizes[a] * sizes[b]) as f32;
        let distance = |(a, b)| product(a, a) + product(b, b) - 2.0 * product(a, b);
        (0..count * count).map(|at| distance((at / count, at % count))).collect()
    }

    /// The squared length of each part's sum.
    fn squares(&self) -> Vec<f32> {
        self.totals(|point, part| self.products[part][point])
    }

    fn totals(&self, term: impl Fn(usize, usize) -> f32) -> Vec<f32> {
        let mut totals = vec![0.0; self.count()];
        self.of.iter().enumerate().for_each(|(point, &part)| totals[part] += term(point, part));
        totals
    }

    fn count_in(&mut self, point: usize, sign: i8) {
        let (part, row) = (self.of[point], self.gram.row(point));
        self.sizes[part] = self.sizes[part].wrapping_add_signed(sign.into());
        self.products[part].iter_mut().zip(row).for_each(|(sum, it)| *sum += f32::from(sign) * it);
    }

    fn drop_empty(&mut self) {
        while let Some(empty) = self.sizes.iter().position(|&size| size == 0) {
            self.sizes.remove(empty);
            self.products.remove(empty);
            self.of.iter_mut().for_each(|part| *part -= usize::from(*part > empty));
        }
    }
}
