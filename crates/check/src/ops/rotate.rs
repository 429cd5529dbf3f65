//! Turns queries and keys by their places.

use std::fmt;

use gsmax_core::DType::F32;
use gsmax_core::ops::Op;
use gsmax_core::ops::rotate::Forward;
use gsmax_reference::rotate;

use crate::compare::magnitudes;
use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

#[derive(Clone)]
struct Heads {
    lengths: Vec<usize>,
    count: usize,
    depth: usize,
    back: bool,
}

impl fmt::Display for Heads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lengths, count, depth, back } = self;
        write!(f, "{count} heads of {depth} on {lengths:?}{}", if *back { ", back" } else { "" })
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let long = vec![plan.quick_or(5, 130), 1, 1, 9];
    for (lengths, count, depth, back) in
        [(vec![1], 1, 2, false), (vec![3, 1, 6], 3, 38, true), (long, 4, 64, false)]
    {
        plan.add_twice(&[(Forward::NAME, forward)], &FLOATS, Heads { lengths, count, depth, back });
    }
}

fn forward(probe: &Probe, &Heads { ref lengths, count, depth, back }: &Heads) -> Step {
    let sequences = &probe.device.sequences(lengths)?;
    let len = 3 * sequences.tokens() * count * depth;
    let (qkv, angles) =
        (probe.random(len)?, probe.input(F32, sequences.longest() * depth, probe.noise(1.0))?);
    let mut y = probe.output("y", probe.dtype, len)?;
    probe.run(Forward {
        sequences,
        heads: count,
        angles: angles.view(),
        back,
        qkv: qkv.view(),
        y: y.view_mut(),
    })?;

    let (qkv, angles) = (qkv.values(), angles.values());
    // In one of the two directions, a result's terms add up.
    let [there, back_again] = [false, true]
        .map(|it| rotate::forward(lengths, count, &magnitudes(&angles), it, &magnitudes(&qkv)));
    y.expect_sums(&rotate::forward(lengths, count, &angles, back, &qkv), |i| {
        there[i].max(back_again[i])
    })
}
