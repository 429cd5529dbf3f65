//! The end of a training step.

use gsmax_core::DType::{F32, U32};
use gsmax_core::ops::Op;
use gsmax_core::ops::end_step::Update;
use gsmax_reference::end_step;

use super::flat::{self, Flat};
use crate::plan::Plan;
use crate::probe::Probe;
use crate::report::Step;

pub(super) fn plan(plan: &mut Plan) {
    flat::plan(plan, &[(Update::NAME, update)], &[F32]);
}

fn update(probe: &Probe, &Flat(rows): &Flat) -> Step {
    let noise = probe.noise(1.0);
    let losses = probe.input(F32, rows, |i| noise(i).abs())?;
    // The last step lies just past the end of the history.
    for mut step in [0, 2, 3] {
        let mut history = probe.state("history", F32, 3, |_| -1.0)?;
        let mut counter = probe.state("step", U32, 1, |_| step.into())?;
        probe.run(Update {
            losses: losses.view(),
            history: history.view_mut(),
            step: counter.view_mut(),
        })?;

        let mut expected = history.values();
        end_step::update(&losses.values(), &mut expected, &mut step);
        history.expect_near(&expected)?;
        counter.expect_exactly(&[step.into()])?;
    }
    Ok(())
}
