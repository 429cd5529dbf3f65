//! Scaling, and the product of two tensors element by element.

use std::fmt;

use gsmax_core::ops::Op;
use gsmax_core::ops::multiply::Forward;
use gsmax_reference::multiply;

use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

const FACTOR: f32 = -0.75;

/// The lengths of the operands and of the result.
#[derive(Debug, Clone, Copy)]
struct Lengths {
    a: usize,
    b: Option<usize>,
    y: usize,
}

impl fmt::Display for Lengths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} by {:?} elements into {}", self.a, self.b, self.y)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    for (rows, width) in [(1, 1), (77, 13), (plan.quick_or(9, 301), 384)] {
        let y = rows * width;
        for (a, b) in [(y, None), (1, None), (y, Some(y)), (y, Some(width)), (width, Some(1))] {
            plan.add_twice(&[(Forward::NAME, forward)], &FLOATS, Lengths { a, b, y });
        }
    }
}

fn forward(probe: &Probe, lengths: &Lengths) -> Step {
    let (a, b) = (probe.random(lengths.a)?, lengths.b.map(|len| probe.random(len)).transpose()?);
    let mut y = probe.output("y", probe.dtype, lengths.y)?;
    let b_view = b.as_ref().map(|b| b.view());
    probe.run(Forward { factor: FACTOR, a: a.view(), b: b_view, y: y.view_mut() })?;
    let b = b.map_or(vec![1.0], |b| b.values());
    y.expect_near(&multiply::forward(FACTOR.into(), &a.values(), &b, lengths.y))
}
