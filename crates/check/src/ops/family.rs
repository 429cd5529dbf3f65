//! GSMax and its relatives, in rows and in planes.

use std::fmt;

use gsmax_core::ops::family::{Backward, Forward, Member, Settings, TemperatureSource};
use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_core::{DType, Groups};
use gsmax_reference::family::{self, transposed};
use gsmax_reference::{cast, group_max, spans};

use super::grouped::{self, BENCH_ROW, Grouped, Logits, ragged, uniform};
use crate::compare::{magnitudes, tolerance};
use crate::plan::{Check, Effort, FLOATS, Plan};
use crate::probe::Probe;
use crate::report::{Step, Verdict};
use crate::tensor::{Extent, Tensor};

/// One member on rows of logits, `plane` of which make an image.
#[derive(Debug, Clone)]
pub struct Problem {
    pub member: Member,
    pub rows: Grouped,
    pub plane: usize,
    /// Whether the temperature lies on the device.
    pub is_stored: bool,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.rows, if self.is_stored { ", T stored" } else { "" })?;
        if self.plane > 1 { write!(f, ", in planes of {}", self.plane) } else { Ok(()) }
    }
}

pub(super) fn plan(plan: &mut Plan) {
    for member in Member::ALL {
        let checks = |is_planar| -> [Check<Problem>; 2] {
            let names = member.op_names(is_planar);
            [(names[0], forward), (names[1], backward)]
        };
        let in_rows = |rows: Grouped| {
            let is_stored = rows.temperature.get() == 0.5;
            Problem { member, rows, plane: 1, is_stored }
        };
        // Each dtype and size has a CUDA kernel of its own, so even the quick effort has them all.
        grouped::plan(plan, &checks(false), Effort::Quick, &in_rows);
        planes(plan, &checks(true), member);
    }
}

fn planes(plan: &mut Plan, checks: &[Check<Problem>], member: Member) {
    let splits = [&[1][..], &[1, 2], &[2; 3], &[5, 5], &BENCH_ROW, &[50], &[300, 2]];
    let logits = [(Logits::Spread(2.0), 1.0), (Logits::Extreme, 0.5), (Logits::Spread(12.0), 0.25)];
    let mut turn = 0;
    for groups in splits.map(ragged) {
        // Less than a vector, whole ones, a ragged last one, and planes that threads share.
        for plane in [3, 16, 49, 85, 1040, 8209] {
            if plane * groups.width() > plan.quick_or(1000, 25_000) {
                continue;
            }
            for (logits, temperature) in logits.clone() {
                let rows = Grouped::new(groups.clone(), 3 * plane).at(temperature).with(logits);
                let problem = Problem { member, rows, plane, is_stored: turn % 2 == 0 };
                plan.add(checks, plan.floats(Effort::Standard, turn + turn / 3), problem);
                turn += 1;
            }
        }
    }
    // Each of these weights is lost when it is added to the ground state's 1.
    let rows = Grouped::new(uniform(1, 3000), 2).with(Logits::Repeating(vec![-17.0]));
    plan.add(checks, &FLOATS[..1], Problem { member, rows, plane: 2, is_stored: false });
}

impl Problem {
    fn logits(&self, probe: &Probe) -> Step<Vec<f64>> {
        Ok(self.as_planes(&self.rows.values(probe)?, self.rows.groups.width()))
    }

    fn as_planes(&self, rows: &[f64], width: usize) -> Vec<f64> {
        transposed(rows, self.plane, width)
    }

    fn as_rows(&self, planes: &[f64], width: usize) -> Vec<f64> {
        transposed(planes, width, self.plane)
    }

    fn result_extent(&self) -> Extent {
        if self.member.is_pooled() { self.rows.pooled_extent() } else { self.rows.extent() }
    }

    fn result(&self, x: &[f64]) -> Vec<f64> {
        family::forward(self.member, &self.rows.groups, self.rows.divisor(), self.plane, x)
    }

    fn stored_temperature<'a>(&self, probe: &'a Probe) -> Step<Tensor<'a>> {
        probe.holding(DType::F32, &[self.rows.temperature.get()])
    }

    fn settings<'a>(&'a self, stored: &'a Tensor) -> Settings<'a> {
        let temperature = match self.is_stored {
            true => TemperatureSource::Stored(stored.view()),
            false => TemperatureSource::Fixed(self.rows.temperature),
        };
        Settings { member: self.member, groups: &self.rows.groups, temperature, plane: self.plane }
    }
}

pub fn forward(probe: &Probe, problem: &Problem) -> Step {
    let (logits, Problem { member, rows, .. }) = (problem.logits(probe)?, problem);
    let x = probe.input(probe.dtype, rows.extent(), |i| logits[i])?;
    let stored = problem.stored_temperature(probe)?;
    let mut y = probe.output("y", probe.dtype, problem.result_extent())?;
    probe.run(Forward { settings: problem.settings(&stored), x: x.view(), y: y.view_mut() })?;

    let expected = problem.result(&logits);
    match member {
        Member::Gsmax | Member::Ground => y.expect_near(&expected),
        Member::LogGsmax => {
            // The relative error of a chance is the absolute error of its logarithm.
            y.expect_sums(&overflowed(probe.dtype, expected), |_| 1.0)?;
            match y.values().iter().position(|&y| y > 0.0) {
                Some(at) => Err(Verdict::Failed(format!("y[{}] is above 0", y.position(at)))),
                None => Ok(()),
            }
        }
        Member::LogOdds => {
            // A negative maximum can cancel against the logarithm that is added to it.
            let groups = &rows.groups;
            let maxima = group_max::forward(groups, &problem.as_rows(&logits, groups.width()));
            let maxima = problem.as_planes(&maxima, groups.count());
            y.expect_sums(&expected, |g| maxima[g].abs() + rows.divisor())
        }
    }
}

/// With infinities in place of the values that the dtype cannot hold.
fn overflowed(dtype: DType, values: Vec<f64>) -> Vec<f64> {
    let pairs = cast::forward(dtype, &values).into_iter().zip(values);
    pairs.map(|(rounded, exact)| if rounded.is_infinite() { rounded } else { exact }).collect()
}

pub fn backward(probe: &Probe, problem: &Problem) -> Step {
    let (logits, &Problem { member, ref rows, plane, .. }) = (problem.logits(probe)?, problem);
    let exact = if member.is_pooled() { logits } else { problem.result(&logits) };
    let saved = probe.input(probe.dtype, rows.extent(), |i| exact[i])?;
    let (dy, stored) = (probe.random(problem.result_extent())?, problem.stored_temperature(probe)?);
    let mut dx = probe.output("dx", probe.dtype, rows.extent())?;
    let settings = problem.settings(&stored);
    probe.run(Backward { settings, saved: saved.view(), dy: dy.view(), dx: dx.view_mut() })?;

    let (groups, temperature, dtype) = (&rows.groups, rows.divisor(), probe.dtype);
    let (saved, dy) = (saved.values(), dy.values());
    let expected = family::backward(member, groups, temperature, plane, &saved, &dy);
    if member.is_pooled() {
        // A chance may be zeroed as negligible before `dy` and the temperature scale it.
        let scale = if member == Member::Ground { temperature.recip() } else { 1.0 };
        let zeroed =
            magnitudes(&dy).into_iter().fold(0.0, f64::max) * scale * f64::from(NEGLIGIBLE);
        return dx.expect_within(&expected, |i| tolerance(dtype, expected[i]) + zeroed);
    }
    let terms = if member == Member::Gsmax { backward_terms } else { log_backward_terms };
    let [y, dy] = [saved, dy].map(|values| problem.as_rows(&values, groups.width()));
    let terms = problem.as_planes(&terms(groups, temperature, &y, &dy), groups.width());
    dx.expect_within(&expected, |i| tolerance(dtype, terms[i]))
}

/// GSMax's backward formula cancels, so its error scales with `y[i] (|dy[i]| + Σ y[k] |dy[k]|) / T`.
pub(super) fn backward_terms(groups: &Groups, temperature: f64, y: &[f64], dy: &[f64]) -> Vec<f64> {
    let mut terms = Vec::with_capacity(y.len());
    for group in spans(groups, y.len()) {
        let sum: f64 = group.clone().map(|k| y[k] * dy[k].abs()).sum();
        terms.extend(group.map(|i| y[i] * (dy[i].abs() + sum) / temperature));
    }
    terms
}

/// The same for log-GSMax: `(|dy[i]| + exp(y[i]) Σ |dy[k]|) / T`.
fn log_backward_terms(groups: &Groups, temperature: f64, y: &[f64], dy: &[f64]) -> Vec<f64> {
    let mut terms = Vec::with_capacity(y.len());
    for group in spans(groups, y.len()) {
        let sum: f64 = group.clone().map(|k| dy[k].abs()).sum();
        terms.extend(group.map(|i| (dy[i].abs() + y[i].exp() * sum) / temperature));
    }
    terms
}
