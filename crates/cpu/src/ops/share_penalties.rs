//! The balance and neighbour terms. They touch one group per row, so scalar `f64` is fast enough.

use std::ops::Range;

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_core::ops::share_penalties::{EPSILON, Loss, Neighbours};

use super::step_number;
use crate::backend::Cpu;
use crate::simd::Vector;

/// A row whose label is in range.
struct Item {
    row: usize,
    channels: Range<usize>,
    shares: Vec<f64>,
    /// The gradient of the sum of all rows' losses.
    dshares: Vec<f64>,
}

impl<V: Vector> Run<Loss<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Loss>) -> Result<()> {
        let Loss {
            groups,
            temperature,
            logits,
            labels,
            balance,
            target,
            neighbours,
            losses,
            dlogits,
        } = op.into_inner();
        let (logits, labels) = (logits.host::<f32>()?, labels.host::<u32>()?);
        let (losses, dlogits) = (losses.host::<f32>()?, dlogits.host::<f32>()?);
        let (width, temperature) = (groups.width(), f64::from(temperature.get()));

        let labelled = labels.iter().map(|&label| label as usize).enumerate();
        let mut items: Vec<Item> = labelled
            .filter(|&(_, label)| label < groups.count())
            .map(|(row, label)| {
                let channels = groups.range(label);
                let shares = softmax(&logits[row * width..][channels.clone()], temperature);
                Item { row, dshares: vec![0.0; channels.len()], channels, shares }
            })
            .collect();

        if balance != 0.0 {
            let target = target.map(|it| it.host::<f32>()).transpose()?;
            add_balance(balance.into(), width, target, &mut items, losses);
        }
        if let Some(neighbours) = neighbours {
            add_neighbours(neighbours, groups.largest(), &mut items, losses)?;
        }

        for Item { row, channels, shares, dshares } in items {
            let mean = dot(&shares, dshares.iter().copied());
            let dlogits = &mut dlogits[row * width..][channels];
            for ((dlogit, share), dshare) in dlogits.iter_mut().zip(shares).zip(dshares) {
                let gradient = share * (dshare - mean) / (temperature * labels.len() as f64);
                *dlogit += if gradient.abs() < NEGLIGIBLE.into() { 0.0 } else { gradient as f32 };
            }
        }
        Ok(())
    }
}

fn add_balance(
    weight: f64,
    width: usize,
    target: Option<&[f32]>,
    items: &mut [Item],
    losses: &mut [f32],
) {
    let mut means = vec![0.0; width];
    for item in &*items {
        for (mean, share) in means[item.channels.clone()].iter_mut().zip(&item.shares) {
            *mean += share / losses.len() as f64;
        }
    }
    let (mut divergence, mut slopes) = (0.0, means);
    for (neuron, mean) in slopes.iter_mut().enumerate() {
        let ratio = target.map_or(width as f64 * *mean, |it| *mean / f64::from(it[neuron]));
        let padded = ratio + f64::from(EPSILON);
        divergence += *mean * padded.ln();
        *mean = padded.ln() + ratio / padded;
    }
    let charged = items.len() as f64 / losses.len() as f64;
    for item in items {
        losses[item.row] += (weight * divergence) as f32;
        for (dshare, slope) in item.dshares.iter_mut().zip(&slopes[item.channels.clone()]) {
            *dshare += weight * charged * slope;
        }
    }
}

fn add_neighbours(
    neighbours: Neighbours,
    largest: usize,
    items: &mut [Item],
    losses: &mut [f32],
) -> Result<()> {
    let Neighbours { weight, draws, nearest, rng, step, items: indices, table, memory } =
        neighbours;
    let (indices, table) = (indices.host::<u32>()?, table.host::<u32>()?);
    let memory = memory.host::<f32>()?;
    let rng = rng.fork(step_number(step)?.into());
    let known = |index: u32| (index as usize).min(table.len() / nearest - 1);
    let weight = f64::from(weight) / draws as f64;

    for item in items.iter_mut().filter(|_| weight != 0.0) {
        let candidates = &table[known(indices[item.row]) * nearest..];
        let mut loss = 0.0;
        for draw in 0..draws {
            let column = rng.below((item.row * draws + draw) as u32, nearest as u32);
            let theirs = memory[known(candidates[column as usize]) * largest..].iter();
            let theirs = theirs.map(|&share| f64::from(share));
            let agreement = dot(&item.shares, theirs.clone()) + f64::from(EPSILON);
            loss -= weight * agreement.ln();
            for (dshare, theirs) in item.dshares.iter_mut().zip(theirs) {
                *dshare -= weight * theirs / agreement;
            }
        }
        losses[item.row] += loss as f32;
    }
    for item in items {
        let stored = &mut memory[known(indices[item.row]) * largest..];
        stored.iter_mut().zip(&item.shares).for_each(|(stored, &share)| *stored = share as f32);
    }
    Ok(())
}

/// All zero if every logit is `-inf`.
fn softmax(logits: &[f32], temperature: f64) -> Vec<f64> {
    let max = f64::from(logits.iter().copied().fold(f32::MIN, f32::max));
    let weights = logits.iter().map(|&logit| ((f64::from(logit) - max) / temperature).exp());
    let total: f64 = weights.clone().sum();
    weights.map(|weight| if total == 0.0 { 0.0 } else { weight / total }).collect()
}

fn dot(a: &[f64], b: impl Iterator<Item = f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
