//! The ops between a batch's logits and the end of its step.

use gsmax_core::DType::F32;
use gsmax_core::ops::cross_entropy::{self, Readout};
use gsmax_core::ops::{Op, end_step, share_penalties};
use gsmax_core::{Result, Temperature};

use crate::benchmark::{Axes, Benchmark, Shape};
use crate::workload::{Call, Setup};

const LOGITS: Shape = (Axes::of(&["rows", "neurons"]).folding(0), |scale| {
    vec![128, 100usize.next_multiple_of(scale.period)]
});
const LOSSES: Shape = (Axes::of(&["rows"]).folding(0), |_| vec![128]);

pub fn all() -> Vec<Benchmark> {
    let all = [
        Benchmark::new(cross_entropy::Loss::NAME, LOGITS, cross_entropy).grouped_along(1),
        Benchmark::new(share_penalties::Loss::NAME, LOGITS, share_penalties).grouped_along(1),
        Benchmark::new(end_step::Update::NAME, LOSSES, end_step),
    ];
    all.map(|benchmark| benchmark.only_in(&[F32])).into()
}

fn cross_entropy(setup: &mut Setup) -> Result<Call> {
    let ([rows, neurons], groups) = (setup.shape(), setup.groups());
    let (logits, labels) = (setup.tensor(rows * neurons)?, setup.indices(rows, groups.count())?);
    let (mut losses, mut dlogits) = (setup.tensor(rows)?, setup.tensor(rows * neurons)?);
    Ok(Box::new(move |device| {
        device.run(cross_entropy::Loss {
            groups: &groups,
            readout: Readout::LogOdds(Temperature::ONE),
            logits: logits.view(),
            labels: labels.view(),
            losses: losses.view_mut(),
            dlogits: dlogits.view_mut(),
        })
    }))
}

fn share_penalties(setup: &mut Setup) -> Result<Call> {
    let ([rows, neurons], groups) = (setup.shape(), setup.groups());
    let (logits, labels) = (setup.tensor(rows * neurons)?, setup.indices(rows, groups.count())?);
    let (mut losses, mut dlogits) = (setup.state(F32, rows)?, setup.state(F32, rows * neurons)?);
    Ok(Box::new(move |device| {
        device.run(share_penalties::Loss {
            groups: &groups,
            temperature: Temperature::ONE,
            logits: logits.view(),
            labels: labels.view(),
            balance: 1.0,
            target: None,
            neighbours: None,
            losses: losses.view_mut(),
            dlogits: dlogits.view_mut(),
        })
    }))
}

fn end_step(setup: &mut Setup) -> Result<Call> {
    let [rows] = setup.shape();
    let (losses, mut history, mut step) =
        (setup.tensor(rows)?, setup.uncounted(F32, 1 << 20)?, setup.indices(1, 1)?);
    Ok(Box::new(move |device| {
        device.run(end_step::Update {
            losses: losses.view(),
            history: history.view_mut(),
            step: step.view_mut(),
        })
    }))
}
