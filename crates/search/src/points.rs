//! Points that the search has made for itself.

use gsmax_analysis::matrix::{dot_products, part_means, squared_length};
use gsmax_analysis::{cheapest_others, first_largest};

#[derive(Debug, Clone, PartialEq)]
pub struct Points {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Points {
    /// The points of all the `sets`, which have one width. There is one set or more.
    pub fn stacked(sets: impl Iterator<Item = Self>) -> Self {
        let append = |mut all: Self, set: Self| {
            all.values.extend(set.values);
            all
        };
        sets.reduce(append).expect("there is a set")
    }

    /// A point at 1 on each axis.
    pub fn identity(width: usize) -> Self {
        Self {
            values: (0..width * width).map(|at| f32::from(at % (width + 1) == 0)).collect(),
            width,
        }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> + Clone {
        self.values.chunks_exact(self.width)
    }

    pub fn row(&self, at: usize) -> &[f32] {
        &self.values[at * self.width..][..self.width]
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let values = rows.into_iter().flat_map(|at| self.row(at)).copied().collect();
        Self { values, width: self.width }
    }

    /// Each point's dot products with the rows of `axes`.
    pub fn times(&self, axes: &[f32]) -> Self {
        Self {
            values: dot_products(&self.values, axes, self.width),
            width: axes.len() / self.width,
        }
    }

    pub fn scaled(&self, factor: f32) -> Self {
        Self { values: self.values.iter().map(|value| value * factor).collect(), ..*self }
    }

    /// Each point at a length of 1, unless it is the origin.
    pub fn directions(&self) -> Self {
        let mut directions = self.clone();
        for row in directions.values.chunks_exact_mut(self.width) {
            let inverse = squared_length(row).sqrt().max(1e-18).recip();
            row.iter_mut().for_each(|value| *value *= inverse);
        }
        directions
    }

    pub fn mean(&self) -> Self {
        self.means(&vec![0; self.len()], 1).0
    }

    /// Each point less their mean.
    pub fn centred(&self) -> Self {
        self.residuals(&self.mean(), &vec![0; self.len()])
    }

    /// The mean of each of `count` parts, and its size. An empty part has zeros.
    pub fn means(&self, parts: &[usize], count: usize) -> (Self, Vec<usize>) {
        let (values, sizes) = part_means(&self.values, self.width, parts, count);
        (Self { values, ..*self }, sizes)
    }

    /// Each point less the centre of its part.
    pub fn residuals(&self, centres: &Self, parts: &[usize]) -> Self {
        let pairs =
            self.rows().zip(parts).flat_map(|(row, &part)| row.iter().zip(centres.row(part)));
        Self { values: pairs.map(|(value, centre)| value - centre).collect(), ..*self }
    }

    /// Hands `visit` each point's index and its squared distances from all the `others`.
    pub fn for_each_distances(&self, others: &Self, mut visit: impl FnMut(usize, &[f32])) {
        const BLOCK: usize = 256;
        let other_squares: Vec<_> = others.rows().map(squared_length).collect();
        for (block, values) in self.values.chunks(BLOCK * self.width).enumerate() {
            let mut products = dot_products(values, &others.values, self.width);
            let rows = values.chunks_exact(self.width).zip(products.chunks_mut(others.len()));
            for (at, (row, products)) in rows.enumerate() {
                let square = squared_length(row);
                for (product, other) in products.iter_mut().zip(&other_squares) {
                    *product = square + other - 2.0 * *product;
                }
                visit(block * BLOCK + at, products);
            }
        }
    }

    /// The squared distance of each point from each.
    pub fn distances(&self) -> Vec<Vec<f32>> {
        let mut rows = Vec::with_capacity(self.len());
        self.for_each_distances(self, |at, distances| {
            rows.push(Vec::from_iter(distances.iter().map(|it| it.max(0.0))));
            rows[at][at] = 0.0;
        });
        rows
    }

    /// The index of the centre that is nearest to each point.
    pub fn nearest(&self, centres: &Self) -> Vec<usize> {
        let mut parts = Vec::with_capacity(self.len());
        self.for_each_distances(centres, |_, distances| {
            parts.push(first_largest(distances.iter().map(|distance| -distance)));
        });
        parts
    }

    /// For each point, up to `count` nearest others after their squared distances, nearest first.
    pub fn neighbours(&self, count: usize) -> Vec<Vec<(f32, usize)>> {
        let mut all = Vec::with_capacity(self.len());
        self.for_each_distances(self, |at, distances| {
            all.push(cheapest_others(at, distances.iter().copied().zip(0..), count));
        });
        all
    }
}
