//! Points that the search has made for itself.

use crate::products::{dot_products, part_means, squared_length};
use crate::ranking::cheapest_others;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Points {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Points {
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

    /// For each point, the `count` nearest others after their squared distances, nearest first.
    /// There must be that many.
    pub fn neighbours(&self, count: usize) -> Vec<Vec<(f32, usize)>> {
        let mut all = Vec::with_capacity(self.len());
        self.for_each_distances(self, |at, distances| {
            all.push(cheapest_others(at, distances.iter().copied().zip(0..), count));
        });
        all
    }
}
