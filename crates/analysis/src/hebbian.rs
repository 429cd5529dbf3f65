//! Principal components, as Hebbian neurons learn them.

use gsmax_core::Result;
use gsmax_core::rng::Rng;

use crate::matrix::{dot, squared_length};
use crate::{Rows, require};

const MAX_EPOCHS: usize = 500;

/// The sum over all rows `x` of Hebb's change `rate · x · y`, where `y` is `weights · x`. With
/// centred rows it turns the weights toward the first principal component.
pub fn hebbian_change(rows: Rows, weights: &[f32], rate: f32) -> Result<Vec<f32>> {
    let (width, count) = (rows.width(), weights.len());
    require!(width == count, "there are {count} weights for rows of {width}");
    let mut change = vec![0.0; width];
    for row in rows.iter() {
        let response = rate * dot(row, weights);
        change.iter_mut().zip(row).for_each(|(change, x)| *change += response * x);
    }
    Ok(change)
}

/// The first principal components of some rows.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Components {
    /// A unit vector for each, or zeros where the rows have no further direction.
    pub axes: Vec<Vec<f32>>,
    /// Each one's fraction of the variance.
    pub shares: Vec<f32>,
    /// For each, where the rows lie along it, in units of their root mean square length.
    pub scores: Vec<Vec<f32>>,
}

impl Components {
    /// Trains `count` linear neurons by Sanger's rule: each takes Oja's bounded form of Hebb's
    /// change, on what the neurons before it have left of the centred rows.
    pub fn by_sanger(rows: Rows, count: usize, seed: u64) -> Result<Self> {
        require!(!rows.is_empty(), "there are no rows");
        let (mut left, width, items) = (rows.centred_and_scaled(), rows.width(), rows.len() as f32);
        let mut found = Self { axes: Vec::new(), shares: Vec::new(), scores: Vec::new() };
        for neuron in 0..count as u64 {
            let rng = Rng::new(seed).fork(neuron);
            let weights = oja(
                Rows::new(&left, width)?,
                (0..width as u32).map(|at| rng.normal(at) as f32).collect(),
            )?;
            let scores: Vec<_> = left.chunks(width).map(|row| dot(row, &weights)).collect();
            for (row, score) in left.chunks_mut(width).zip(&scores) {
                row.iter_mut().zip(&weights).for_each(|(x, weight)| *x -= score * weight);
            }
            found.shares.push(squared_length(&scores) / items);
            found.axes.push(weights);
            found.scores.push(scores);
        }
        Ok(found)
    }
}

/// Whole epochs at a high rate, with the weights brought back to length 1 after each.
fn oja(rows: Rows, mut weights: Vec<f32>) -> Result<Vec<f32>> {
    for _ in 0..MAX_EPOCHS {
        let mut next = hebbian_change(rows, &weights, 1.0 / rows.len() as f32)?;
        let length = squared_length(&next).sqrt();
        let scale = if length > 1e-10 { length.recip() } else { 0.0 };
        next.iter_mut().for_each(|weight| *weight *= scale);
        let moved: f32 = next.iter().zip(&weights).map(|(next, last)| (next - last).powi(2)).sum();
        weights = next;
        if moved < 1e-9 {
            break;
        }
    }
    Ok(weights)
}
