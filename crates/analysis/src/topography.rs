//! Kohonen's self-organising map.

use gsmax_core::Result;

use crate::matrix::{parallel_dot_products, squared_length, transposed};
use crate::ranking::first_largest;
use crate::{Components, Rows, require};

const EPOCHS: usize = 24;
/// The width of a cell's neighbourhood in the last epoch, in cells.
const LAST_REACH: f32 = 0.8;

/// A square grid of neurons in which neighbours answer to similar rows. Cells are numbered row by
/// row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TopographicMap {
    /// The cell that answers best to each row.
    pub cells: Vec<usize>,
    /// For each cell, the row that it answers best to among those that it wins, if it wins any.
    pub exemplars: Vec<Option<usize>>,
    /// The fraction of the rows whose best two cells do not touch, even at a corner.
    pub topographic_error: f64,
}

impl TopographicMap {
    /// Trains a map of `side` × `side` cells, from 2 to 64, in whole epochs. It starts out flat on
    /// the first two principal components.
    pub fn fit(rows: Rows, side: usize, seed: u64) -> Result<Self> {
        require!((2..=64).contains(&side), "a side of {side} cells is outside 2 to 64");
        let Components { axes, shares, .. } = Components::by_sanger(rows, 2, seed)?;
        let (points, width, count) = (rows.centred_and_scaled(), rows.width(), side * side);
        let place = |cell: usize| [cell / side, cell % side];
        let flat = |at: usize| {
            let offsets = place(at / width).map(|it| 3.0 * (it as f32 / (side - 1) as f32 - 0.5));
            (0..2).map(|axis| offsets[axis] * shares[axis].sqrt() * axes[axis][at % width]).sum()
        };
        let mut weights: Vec<f32> = (0..count * width).map(flat).collect();
        let steps = |a: usize, b: usize| [0, 1].map(|axis| place(a)[axis].abs_diff(place(b)[axis]));

        let columns = transposed(&points, width);
        for epoch in 1..=EPOCHS {
            let first = side as f32 / 3.0;
            let reach = first * (LAST_REACH / first).powf(epoch as f32 / EPOCHS as f32);
            let winners: Vec<_> =
                nearness(&points, &weights, width).chunks(count).map(first_largest).collect();
            let pulls = |cell: usize| {
                let pull = |winner| {
                    let [down, across] = steps(cell, winner).map(|it| it as f32 / reach);
                    (-0.5 * (down * down + across * across)).max(-40.0).exp()
                };
                let by_winner: Vec<_> = (0..count).map(pull).collect();
                let total: f32 = winners.iter().map(|&winner| by_winner[winner]).sum();
                winners.iter().map(move |&winner| by_winner[winner] / total)
            };
            weights = parallel_dot_products(
                &(0..count).flat_map(pulls).collect::<Vec<_>>(),
                &columns,
                rows.len(),
            );
        }

        let (mut cells, mut best, mut errors) = (Vec::new(), vec![(f32::INFINITY, None); count], 0);
        for (point, nearness) in
            points.chunks(width).zip(nearness(&points, &weights, width).chunks_mut(count))
        {
            let cell = first_largest(&*nearness);
            let distance = squared_length(point) - std::mem::replace(&mut nearness[cell], f32::MIN);
            if distance < best[cell].0 {
                best[cell] = (distance, Some(cells.len()));
            }
            errors += usize::from(steps(cell, first_largest(&*nearness)).iter().any(|&it| it > 1));
            cells.push(cell);
        }
        let exemplars = best.into_iter().map(|(_, row)| row).collect();
        Ok(Self { cells, exemplars, topographic_error: errors as f64 / rows.len() as f64 })
    }
}

/// For each point and cell, the point's squared length less its squared distance from the cell.
fn nearness(points: &[f32], weights: &[f32], width: usize) -> Vec<f32> {
    let squares: Vec<_> = weights.chunks(width).map(squared_length).collect();
    let products = parallel_dot_products(points, weights, width);
    products
        .iter()
        .zip(squares.iter().cycle())
        .map(|(product, square)| 2.0 * product - square)
        .collect()
}
