//! The heads.

use gsmax_core::DType::{F32, U32};
use gsmax_core::Groups;
use gsmax_core::ops::Op;
use gsmax_core::ops::cross_entropy::{Loss, Readout};
use gsmax_reference::cross_entropy;
use gsmax_reference::{group_max, gsmax, log_odds};

use super::family::backward_terms;
use super::flat::tied;
use super::grouped::{BENCH_ROW, describe, ragged, temperature, uniform};
use crate::compare::{UNSPECIFIED, sum_tolerance};
use crate::plan::{Check, Plan};
use crate::probe::Probe;
use crate::report::Step;

#[derive(Clone)]
struct Head {
    groups: Groups,
    rows: usize,
    readout: Readout,
    batch: Batch,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Batch {
    Random,
    Zeros,
    Tied,
    /// The logits lie near 100, where an exponential without a shift overflows.
    Large,
    /// The first row has a label out of range and the second a NaN; the others must not mind.
    Spoilt,
}

impl std::fmt::Display for Head {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} rows of {}, {:?}, {:?}",
            self.rows,
            describe(&self.groups),
            self.readout,
            self.batch
        )
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks: [Check<Head>; 1] = [(Loss::NAME, loss)];
    for readout in [
        Readout::Max,
        Readout::GsmaxMax(temperature(1.0)),
        Readout::GsmaxMax(temperature(0.5)),
        Readout::LogOdds(temperature(0.25)),
    ] {
        let head = |groups, rows, batch| Head { groups, rows, readout, batch };
        for (groups, rows) in [
            (uniform(20, 5), plan.quick_or(9, 129)),
            (uniform(100, 1), 5),
            (uniform(1, 3), 1),
            (ragged(&[4, 3, 3]), plan.quick_or(67, 1031)),
            (ragged(&[1, 70, 2]), 3),
            (uniform(1100, 2), 2),
        ] {
            plan.add(&checks, &[F32], head(groups, rows, Batch::Random));
        }
        plan.add(&checks, &[F32], head(uniform(10, 1), 1, Batch::Zeros));
        for batch in [Batch::Tied, Batch::Large, Batch::Spoilt] {
            plan.add_twice(&checks, &[F32], head(ragged(&BENCH_ROW), 7, batch));
        }
    }
}

fn loss(probe: &Probe, head: &Head) -> Step {
    let Head { ref groups, rows, readout, batch } = *head;
    let (width, classes) = (groups.width(), groups.count());
    let (noise, tied, rng) = (probe.noise(1.5), tied(probe), probe.rng());
    let logits = probe.input(F32, rows * width, |i| match batch {
        Batch::Zeros => 0.0,
        Batch::Tied => tied(i),
        Batch::Large => 100.0 + noise(i),
        Batch::Spoilt if i == width + 1 => f64::NAN,
        Batch::Random | Batch::Spoilt => noise(i),
    })?;
    let mut labels: Vec<u32> = (0..rows).map(|row| rng.below(row as u32, classes as u32)).collect();
    if batch == Batch::Spoilt {
        labels[0] = classes as u32;
    }
    let given = probe.holding(U32, &labels)?;
    let mut losses = probe.output("losses", F32, rows)?;
    let mut dlogits = probe.output("dlogits", F32, rows * width)?;
    probe.run(Loss {
        groups,
        readout,
        logits: logits.view(),
        labels: given.view(),
        losses: losses.view_mut(),
        dlogits: dlogits.view_mut(),
    })?;

    let logits = logits.values();
    let (expected, mut gradient) = cross_entropy::loss(groups, readout, &logits, &labels);
    let scores = cross_entropy::scores(groups, readout, &logits);
    // A score is rounded to `f32`, and the exponential turns that into a relative error.
    let reach = 1.0 + scores.iter().fold(0.0, |most, score| score.abs().max(most)) / 20.0;
    losses.expect_sums(&expected, |_| reach)?;

    // A row without a loss has no particular gradient.
    let is_open = |i: usize| expected[i / width].is_nan();
    (0..gradient.len()).filter(|&i| is_open(i)).for_each(|i| gradient[i] = 0.0);
    let terms = gradient_terms(head, &logits, &scores, &labels);
    dlogits.expect_within(&gradient, |i| match is_open(i) {
        true => UNSPECIFIED,
        false => sum_tolerance(F32, gradient[i], reach * terms[i]),
    })
}

/// The gradient with every difference in it turned into a sum.
fn gradient_terms(head: &Head, logits: &[f64], scores: &[f64], labels: &[u32]) -> Vec<f64> {
    let Head { ref groups, rows, readout, .. } = *head;
    let share = 1.0 / rows as f64;
    let mut dscores =
        log_odds::backward(&uniform(1, groups.count()), 1.0, scores, &vec![share; rows]);
    for (row, &label) in dscores.chunks_mut(groups.count()).zip(labels) {
        row.iter_mut().skip(label as usize).take(1).for_each(|term| *term += share);
    }
    match readout {
        Readout::GsmaxMax(temperature) => {
            let y = gsmax::forward(groups, temperature.get().into(), logits);
            backward_terms(
                groups,
                temperature.get().into(),
                &y,
                &group_max::backward(groups, logits, &dscores),
            )
        }
        _ => cross_entropy::scores_backward(groups, readout, logits, &dscores),
    }
}
