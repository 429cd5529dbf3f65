//! Takes rows of a table by their numbers.

use std::fmt;

use gsmax_core::DType::{F32, U32};
use gsmax_core::ops::Op;
use gsmax_core::ops::gather::{Backward, Forward};
use gsmax_reference::gather;

use crate::compare::magnitudes;
use crate::plan::{Check, FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

#[derive(Clone, Copy)]
struct Taken {
    count: usize,
    rows: usize,
    width: usize,
}

impl fmt::Display for Taken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} rows of {}", self.count, self.rows, self.width)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks: [Check<Taken>; 2] = [(Forward::NAME, forward), (Backward::NAME, backward)];
    for (count, rows, width) in
        [(1, 1, 1), (70, 5, 13), (9, 300, 16), (plan.quick_or(9, 301), 90, 384)]
    {
        plan.add_twice(&checks, &FLOATS, Taken { count, rows, width });
    }
}

/// Some are past the end.
pub(super) fn ids(probe: &Probe, count: usize, rows: usize) -> Vec<u32> {
    let rng = probe.rng();
    (0..count).map(|i| rng.below(i as u32, rows as u32 + 2)).collect()
}

fn forward(probe: &Probe, &Taken { count, rows, width }: &Taken) -> Step {
    let (table, drawn) = (probe.random(rows * width)?, ids(probe, count, rows));
    let (ids, mut y) =
        (probe.holding(U32, &drawn)?, probe.output("y", probe.dtype, count * width)?);
    probe.run(Forward { width, table: table.view(), ids: ids.view(), y: y.view_mut() })?;
    y.expect_exactly(&gather::forward(width, &table.values(), &drawn))
}

fn backward(probe: &Probe, &Taken { count, rows, width }: &Taken) -> Step {
    let (dy, drawn, len) = (probe.random(count * width)?, ids(probe, count, rows), rows * width);
    let (ids, mut dtable) = (probe.holding(U32, &drawn)?, probe.output("dtable", F32, len)?);
    probe.run(Backward { width, ids: ids.view(), dy: dy.view(), dtable: dtable.view_mut() })?;
    let terms = gather::backward(width, len, &drawn, &magnitudes(&dy.values()));
    dtable.expect_sums(&gather::backward(width, len, &drawn, &dy.values()), |i| terms[i])
}
