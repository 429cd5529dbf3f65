//! The `discover` head's optional terms: balance and neighbours.

use std::ops::Range;

use gsmax_core::Groups;
use gsmax_core::ops::share_penalties::EPSILON;
use gsmax_core::rng::Rng;

use crate::log_odds::softmax;
use crate::{bias, dot, gsmax};

/// A batch at the head.
pub struct Head<'a> {
    pub groups: &'a Groups,
    pub temperature: f64,
    pub logits: &'a [f64],
    pub labels: &'a [u32],
    /// Each neuron's share in the balance term, if they are not all the same.
    pub target: Option<&'a [f64]>,
}

/// The settings and the state of the neighbour term.
pub struct Neighbours<'a> {
    pub weight: f64,
    pub draws: usize,
    pub nearest: usize,
    pub rng: Rng,
    pub step: u32,
    pub items: &'a [u32],
    pub table: &'a [u32],
    pub memory: &'a mut [f64],
}

/// What the terms add to each row's loss and to the gradient of the logits.
pub fn loss(head: &Head, balance: f64, neighbours: Option<Neighbours>) -> (Vec<f64>, Vec<f64>) {
    let mut q = vec![0.0; head.logits.len()];
    for (_, own) in head.own_groups() {
        q[own.clone()].copy_from_slice(&softmax(head.temperature, &head.logits[own]));
    }
    let (mut losses, mut dq) = (vec![0.0; head.labels.len()], vec![0.0; q.len()]);
    add_balance(head, balance, &q, &mut losses, &mut dq);
    if let Some(neighbours) = neighbours {
        add_neighbours(head, neighbours, &q, &mut losses, &mut dq);
    }
    // A plain softmax has the same backward formula as GSMax.
    (losses, gsmax::backward(head.groups, head.temperature, &q, &dq))
}

impl Head<'_> {
    /// Each row whose label is in range, with the indices of its own class's logits.
    fn own_groups(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let labels = self.labels.iter().map(|&label| label as usize).enumerate();
        labels.filter(|&(_, label)| label < self.groups.count()).map(|(row, label)| {
            let (start, group) = (row * self.groups.width(), self.groups.range(label));
            (row, start + group.start..start + group.end)
        })
    }
}

/// `Σ m[i] ln(m[i] / target[i] + EPSILON)`, where `m` is the batch's mean `q`.
fn add_balance(head: &Head, weight: f64, q: &[f64], losses: &mut [f64], dq: &mut [f64]) {
    let (width, rows) = (head.groups.width(), losses.len() as f64);
    let means: Vec<f64> = bias::backward(width, q).iter().map(|sum| sum / rows).collect();
    let ratio = |i: usize| means[i] / head.target.map_or(1.0 / width as f64, |target| target[i]);
    let divergence: f64 = (0..width).map(|i| means[i] * (ratio(i) + f64::from(EPSILON)).ln()).sum();
    let charged = head.own_groups().count() as f64 / rows;
    for (row, own) in head.own_groups() {
        losses[row] += weight * divergence;
        for i in own {
            let ratio = ratio(i % width);
            let slope = (ratio + f64::from(EPSILON)).ln() + ratio / (ratio + f64::from(EPSILON));
            dq[i] += weight * charged * slope / rows;
        }
    }
}

/// The mean over the draws of `-ln(q · q' + EPSILON)`; then stores the batch's shares.
fn add_neighbours(
    head: &Head,
    neighbours: Neighbours,
    q: &[f64],
    losses: &mut [f64],
    dq: &mut [f64],
) {
    let Neighbours { weight, draws, nearest, rng, step, items, table, memory } = neighbours;
    let (rows, weight) = (losses.len() as f64, weight / draws as f64);
    let clamp = |item: u32| (item as usize).min(table.len() / nearest - 1);
    let slot = |item: u32| clamp(item) * head.groups.largest();

    for (row, own) in head.own_groups() {
        for draw in 0..draws {
            let column = rng.fork(step.into()).below((row * draws + draw) as u32, nearest as u32);
            let neighbour = table[clamp(items[row]) * nearest + column as usize];
            let theirs = &memory[slot(neighbour)..][..own.len()];
            let agreement = dot(&q[own.clone()], theirs) + f64::from(EPSILON);
            losses[row] -= weight * agreement.ln();
            for (i, their_share) in own.clone().zip(theirs) {
                dq[i] -= weight * their_share / agreement / rows;
            }
        }
    }
    for (row, own) in head.own_groups() {
        memory[slot(items[row])..][..own.len()].copy_from_slice(&q[own]);
    }
}
