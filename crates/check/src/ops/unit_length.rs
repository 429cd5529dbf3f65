//! Scales each row to a length of 1.

use std::fmt;

use gsmax_core::DType::F32;
use gsmax_core::ops::Op;
use gsmax_core::ops::unit_length::{Backward, Forward};
use gsmax_reference::unit_length;

use crate::plan::{Check, FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

#[derive(Clone, Copy)]
struct Rows {
    count: usize,
    width: usize,
    deviation: f64,
}

impl fmt::Display for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows of {}, 0 ± {}", self.count, self.width, self.deviation)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks: [Check<Rows>; 2] = [(Forward::NAME, forward), (Backward::NAME, backward)];
    for (count, width) in [(1, 1), (70, 13), (plan.quick_or(9, 301), 384), (3, 1030)] {
        plan.add_twice(&checks, &FLOATS, Rows { count, width, deviation: 2.0 });
    }
    plan.add(&checks, &[F32], Rows { count: 2, width: 5, deviation: 0.0 });
}

fn forward(probe: &Probe, &Rows { count, width, deviation }: &Rows) -> Step {
    let x = probe.input(probe.dtype, count * width, probe.noise(deviation))?;
    let mut y = probe.output("y", probe.dtype, count * width)?;
    probe.run(Forward { width, x: x.view(), y: y.view_mut() })?;
    y.expect_near(&unit_length::forward(width, &x.values()))
}

fn backward(probe: &Probe, &Rows { count, width, deviation }: &Rows) -> Step {
    let x = probe.input(probe.dtype, count * width, probe.noise(deviation))?;
    let dy = probe.random(count * width)?;
    let mut dx = probe.output("dx", probe.dtype, count * width)?;
    probe.run(Backward { width, x: x.view(), dy: dy.view(), dx: dx.view_mut() })?;

    let (x, dy) = (x.values(), dy.values());
    let [of_x, of_dy]: [Vec<_>; 2] =
        [&x, &dy].map(|rows| rows.chunks(width).map(unit_length::length).collect());
    let y = unit_length::forward(width, &x);
    let terms = |i: usize| (dy[i].abs() + y[i].abs() * of_dy[i / width]) / of_x[i / width];
    dx.expect_sums(&unit_length::backward(width, &x, &dy), terms)
}
