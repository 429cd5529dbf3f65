//! The balance and neighbour terms.

use gsmax_core::DType::{F32, U32};
use gsmax_core::Groups;
use gsmax_core::ops::Op;
use gsmax_core::ops::share_penalties::{Loss, Neighbours};
use gsmax_reference::add;
use gsmax_reference::share_penalties;

use super::grouped::{BENCH_ROW, describe, ragged, temperature, uniform};
use crate::plan::{Check, Plan};
use crate::probe::Probe;
use crate::report::Step;

const DRAWS: usize = 5;
const NEAREST: usize = 7;
const STEP: u32 = 11;

#[derive(Clone)]
struct Terms {
    groups: Groups,
    rows: usize,
    temperature: f32,
    balance: f32,
    /// The balance term aims at uneven shares.
    has_target: bool,
    /// The weight of the neighbour term, if there is one.
    neighbours: Option<f32>,
    /// One label, one item and some neighbours are out of range.
    has_strays: bool,
}

impl std::fmt::Display for Terms {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { groups, rows, temperature, balance, has_target, neighbours, has_strays } = self;
        let target = if *has_target { " to a target" } else { "" };
        let (groups, strays) = (describe(groups), if *has_strays { ", stray indices" } else { "" });
        write!(
            f,
            "{rows} rows of {groups}, T = {temperature}, balance {balance}{target}, neighbours {neighbours:?}{strays}"
        )
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks: [Check<Terms>; 1] = [(Loss::NAME, loss)];
    for (groups, rows, temperature) in [
        (ragged(&[4, 3, 3]), plan.quick_or(67, 1031), 1.0),
        (uniform(20, 5), plan.quick_or(9, 128), 0.25),
        (ragged(&BENCH_ROW), 33, 0.5),
        (ragged(&[1, 70, 300]), 4, 1.0),
        (uniform(1, 2), 1, 1.0),
    ] {
        for (balance, has_target, neighbours, has_strays) in [
            (2.0, false, None, false),
            (2.0, false, Some(1.0), false),
            (2.0, true, Some(1.0), false),
            (0.5, false, Some(0.0), false),
            (0.0, false, Some(0.5), true),
        ] {
            let groups = groups.clone();
            plan.add_twice(
                &checks,
                &[F32],
                Terms { groups, rows, temperature, balance, has_target, neighbours, has_strays },
            );
        }
    }
}

/// A data set in which item `i` has class `i % classes`, and a batch of half of its items, so
/// that many neighbours are in the batch too.
struct DataSet {
    items: Vec<u32>,
    labels: Vec<u32>,
    table: Vec<u32>,
    memory: Vec<f64>,
}

impl DataSet {
    fn new(probe: &Probe, Terms { groups, rows, has_strays, .. }: &Terms) -> Self {
        let (classes, largest, rng) = (groups.count() as u32, groups.largest(), probe.rng());
        let per_class = (2 * *rows as u32).div_ceil(classes);
        let known = classes * per_class;
        // The last item stays out of the batch, for a stray index to stand for.
        let mut items: Vec<u32> =
            (0..*rows as u32).map(|row| rng.shuffled(row, known - 1)).collect();
        let mut labels: Vec<u32> = items.iter().map(|item| item % classes).collect();
        let neighbour = |i: u32| rng.below(i, per_class) * classes + i / NEAREST as u32 % classes;
        let mut table: Vec<u32> = (0..known * NEAREST as u32).map(neighbour).collect();
        if *has_strays {
            labels[0] = classes;
            (items[rows - 1], labels[rows - 1]) = (known + 5, classes - 1);
            table.iter_mut().filter(|item| **item == known - 1).for_each(|item| *item = u32::MAX);
        }
        let share = |i: usize| {
            let size = groups.range(i / largest % groups.count()).len();
            if i % largest < size { 2.0 * rng.uniform(i as u32) / size as f64 } else { 0.0 }
        };
        Self { items, labels, table, memory: (0..known as usize * largest).map(share).collect() }
    }
}

fn loss(probe: &Probe, terms: &Terms) -> Step {
    let Terms { ref groups, rows, balance, neighbours, .. } = *terms;
    let (data, len, rng) = (DataSet::new(probe, terms), rows * groups.width(), probe.rng());
    let logits = probe.random(len)?;
    let (labels, items) = (probe.holding(U32, &data.labels)?, probe.holding(U32, &data.items)?);
    let (table, counter) = (probe.holding(U32, &data.table)?, probe.holding(U32, &[STEP])?);
    let mut memory = probe.state("memory", F32, data.memory.len(), |i| data.memory[i])?;
    let mut losses = probe.state("losses", F32, rows, probe.noise(1.0))?;
    let mut dlogits = probe.state("dlogits", F32, len, probe.noise(0.1 / rows as f64))?;
    let share = |i: usize| (1 + i % 3) as f64 / (2 * groups.width()) as f64;
    let target = probe.state("target", F32, groups.width(), share)?;
    probe.run(Loss {
        groups,
        temperature: temperature(terms.temperature),
        logits: logits.view(),
        labels: labels.view(),
        balance,
        target: terms.has_target.then(|| target.view()),
        neighbours: neighbours.map(|weight| Neighbours {
            weight,
            draws: DRAWS,
            nearest: NEAREST,
            rng,
            step: counter.view(),
            items: items.view(),
            table: table.view(),
            memory: memory.view_mut(),
        }),
        losses: losses.view_mut(),
        dlogits: dlogits.view_mut(),
    })?;

    let (temperature, mut shares) = (terms.temperature.into(), memory.values());
    let target = target.values();
    let head = share_penalties::Head {
        groups,
        temperature,
        logits: &logits.values(),
        labels: &data.labels,
        target: terms.has_target.then_some(&target),
    };
    let pull = neighbours.map(|weight| share_penalties::Neighbours {
        weight: weight.into(),
        draws: DRAWS,
        nearest: NEAREST,
        rng,
        step: STEP,
        items: &data.items,
        table: &data.table,
        memory: &mut shares,
    });
    let (added_losses, added_gradient) = share_penalties::loss(&head, balance.into(), pull);
    // Both terms are sums of logarithms that cancel, each about as large as its weight.
    let weight = f64::from(balance + neighbours.unwrap_or(0.0));
    losses.expect_sums(&add::forward(&losses.values(), &added_losses), |row| {
        weight + added_losses[row].abs()
    })?;
    dlogits.expect_sums(&add::forward(&dlogits.values(), &added_gradient), |_| {
        weight / temperature / rows as f64
    })?;
    memory.expect_near(&shares)
}
