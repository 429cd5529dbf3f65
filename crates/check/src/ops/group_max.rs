//! The maximum of each group.

use gsmax_core::ops::Op;
use gsmax_core::ops::group_max::{Backward, Forward};
use gsmax_reference::group_max;

use super::grouped::{self, Grouped};
use crate::plan::{Check, Effort, Plan};
use crate::probe::Probe;
use crate::report::Step;

pub(super) fn plan(plan: &mut Plan) {
    let checks: [Check<Grouped>; 2] = [(Forward::NAME, forward), (Backward::NAME, backward)];
    grouped::plan(plan, &checks, Effort::Standard, &|problem| problem);
}

pub fn forward(probe: &Probe, problem: &Grouped) -> Step {
    let (groups, x) = (&problem.groups, problem.input(probe)?);
    let mut y = probe.output("y", probe.dtype, problem.pooled_extent())?;
    probe.run(Forward { groups, x: x.view(), y: y.view_mut() })?;
    y.expect_exactly(&group_max::forward(groups, &x.values()))
}

pub fn backward(probe: &Probe, problem: &Grouped) -> Step {
    let (groups, x) = (&problem.groups, problem.input(probe)?);
    let dy = probe.random(problem.pooled_extent())?;
    let mut dx = probe.output("dx", probe.dtype, problem.extent())?;
    probe.run(Backward { groups, x: x.view(), dy: dy.view(), dx: dx.view_mut() })?;
    dx.expect_exactly(&group_max::backward(groups, &x.values(), &dy.values()))
}
