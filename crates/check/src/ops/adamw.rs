//! Adam with decoupled weight decay.

use gsmax_core::DType::{BF16, F32, U32};
use gsmax_core::ops::Op;
use gsmax_core::ops::adamw::{RUN, Settings, Update};
use gsmax_reference::adamw::{self, State};

use super::flat::{self, Flat};
use crate::compare::magnitudes;
use crate::plan::Plan;
use crate::probe::Probe;
use crate::report::Step;

const RATES: [f32; 3] = [0.5, 0.1, 0.02];

pub(super) fn plan(plan: &mut Plan) {
    flat::plan(plan, &[(Update::NAME, update)], &[F32]);
}

fn update(probe: &Probe, &Flat(len): &Flat) -> Step {
    let (gradients, rates) = (probe.random(len)?, probe.holding(F32, &RATES)?);
    let runs = probe.input(F32, 2 * len.div_ceil(RUN), |i| (i % 5) as f64 / 4.0 + 0.25)?;
    // Only the first is clipped, and the last lies past the end of the rates.
    for (steps, clip, rounds) in
        [(0u32, Some(0.01), true), (1, Some(1e6), false), (900, None, false)]
    {
        let (settings, noise) = (Settings { clip, ..Settings::default() }, probe.noise(1.0));
        let counter = probe.holding(U32, &[steps])?;
        let mut means = probe.state("means", F32, len, probe.noise(1.0))?;
        let mut squares = probe.state("squares", F32, len, |i| noise(i).powi(2))?;
        let mut parameters = probe.state("parameters", F32, len, probe.noise(1.0))?;
        let mut rounded = probe.output("rounded", BF16, len)?;
        probe.run(Update {
            settings,
            rates: rates.view(),
            step: counter.view(),
            runs: runs.view(),
            gradients: gradients.view(),
            means: means.view_mut(),
            squares: squares.view_mut(),
            parameters: parameters.view_mut(),
            rounded: rounds.then(|| rounded.view_mut()),
        })?;

        let rate = f64::from(RATES[(steps as usize).min(RATES.len() - 1)]);
        let before = || State {
            means: means.values(),
            squares: squares.values(),
            parameters: parameters.values(),
        };
        let (mut expected, mut terms) = (before(), before());
        adamw::update(settings, rate, steps, &runs.values(), &gradients.values(), &mut expected);
        // With no signs and the rate reversed, every term adds to the result.
        (terms.means, terms.parameters) = (magnitudes(&terms.means), magnitudes(&terms.parameters));
        let unsigned = magnitudes(&gradients.values());
        adamw::update(settings, -rate, steps, &runs.values(), &unsigned, &mut terms);
        means.expect_sums(&expected.means, |i| terms.means[i])?;
        squares.expect_near(&expected.squares)?;
        parameters.expect_sums(&expected.parameters, |i| terms.parameters[i])?;
        if rounds {
            rounded.expect_exactly(&parameters.values())?;
        }
    }
    Ok(())
}
