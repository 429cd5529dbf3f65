//! Self-attention within each sequence.

use std::fmt;

use gsmax_core::ops::Op;
use gsmax_core::ops::attention::Forward;
use gsmax_reference::attention;

use crate::compare::{ARITHMETIC, tolerance};
use crate::plan::{Effort, FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

#[derive(Clone)]
struct Heads {
    lengths: Vec<usize>,
    count: usize,
    depth: usize,
    /// The deviation of the queries, and so of the scores.
    sharpness: f64,
}

impl fmt::Display for Heads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lengths, count, depth, sharpness } = self;
        write!(f, "{count} heads of {depth} on {lengths:?}, sharpness {sharpness}")
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks = &[(Forward::NAME, forward as _)];
    let heads = |lengths: &[usize], count, depth, sharpness| Heads {
        lengths: lengths.into(),
        count,
        depth,
        sharpness,
    };
    plan.add_twice(checks, &FLOATS, heads(&[3, 1, 17], 2, 32, 1.0));
    plan.add(checks, &FLOATS, heads(&[1], 1, 1, 1.0));
    plan.add(checks, &FLOATS, heads(&[5, 2, 9], 3, 5, 2.0));
    plan.add(checks, &FLOATS, heads(&[6], 1, 128, 1.0));
    // Scores that would overflow without their maximum, in two tiles of keys and of queries.
    plan.add(checks, &FLOATS[1..], heads(&[2, 101], 1, 64, 40.0));
    if plan.effort >= Effort::Standard {
        plan.add(checks, &FLOATS, heads(&[257, 257], 2, 64, 2.0));
        plan.add(checks, &FLOATS, heads(&[16, 64, 65, 96, 128, 33, 197], 1, 32, 40.0));
        plan.add(checks, &FLOATS, heads(&[70, 11], 2, 80, 1.0));
    }
    if plan.effort == Effort::Full {
        plan.add(checks, &FLOATS, heads(&[512, 1370], 6, 64, 3.0));
        plan.add(checks, &FLOATS, heads(&(1..90).collect::<Vec<_>>(), 12, 32, 3.0));
    }
}

fn forward(probe: &Probe, &Heads { ref lengths, count, depth, sharpness }: &Heads) -> Step {
    let (sequences, width) = (&probe.device.sequences(lengths)?, count * depth);
    let (len, noise, part) = (sequences.tokens() * width, probe.noise(1.0), |i| i / width % 3);
    let scale = |i| if part(i) == 0 { sharpness } else { 1.0 };
    let qkv = probe.input(probe.dtype, 3 * len, |i| noise(i) * scale(i))?;
    let mut y = probe.output("y", probe.dtype, len)?;
    probe.run(Forward { sequences, heads: count, qkv: qkv.view(), y: y.view_mut() })?;

    let values = qkv.values();
    let unsigned =
        values.iter().enumerate().map(|(i, &it)| if part(i) == 2 { it.abs() } else { it });
    let terms = attention::forward(lengths, count, &unsigned.collect::<Vec<_>>());
    // The softmax turns a score's absolute error into a relative one.
    y.expect_within(&attention::forward(lengths, count, &values), |i| {
        tolerance(probe.dtype, terms[i]) + ARITHMETIC * sharpness * terms[i]
    })
}
