//! Points that the search has made for itself.

use crate::linear::squared_length;
use crate::rows::dot_products;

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
        let (mut sums, mut sizes) = (vec![0.0; count * self.width], vec![0; count]);
        for (row, &part) in self.rows().zip(parts) {
            sizes[part] += 1;
            let sums = sums[part * self.width..].iter_mut();
            sums.zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        let mean = |(at, sum): (usize, f64)| (sum / sizes[at / self.width].max(1) as f64) as f32;
        (Self { values: sums.into_iter().enumerate().map(mean).collect(), ..*self }, sizes)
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
            let mut best: Vec<(f32, usize)> = Vec::with_capacity(count + 1);
            // Nearly every point fails this one comparison.
            let mut bar = f32::INFINITY;
            for (other, &distance) in distances.iter().enumerate() {
                if distance < bar && other != at {
                    best.insert(best.partition_point(|kept| kept.0 <= distance), (distance, other));
                    best.truncate(count);
                    bar = best.get(count - 1).map_or(bar, |last| last.0);
                }
            }
            all.push(best);
        });
        all
    }
}
