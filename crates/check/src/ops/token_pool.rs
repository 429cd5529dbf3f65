//! One row for each sequence.

use std::fmt;

use gsmax_core::ops::Op;
use gsmax_core::ops::token_pool::{Backward, Forward, Pooling};
use gsmax_reference::token_pool;

use crate::compare::magnitudes;
use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

#[derive(Clone, Copy)]
struct Batch {
    lengths: &'static [usize],
    width: usize,
    pooling: Pooling,
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {:?} tokens of {}", self.pooling, self.lengths, self.width)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks = &[(Forward::NAME, forward as _), (Backward::NAME, backward as _)];
    for (lengths, width) in [(&[1][..], 1), (&[3, 1, 257, 2], 13), (&[5, 12, 1, 7, 2, 9], 384)] {
        for pooling in [Pooling::First, Pooling::Mean] {
            plan.add_twice(checks, &FLOATS, Batch { lengths, width, pooling });
        }
    }
}

fn forward(probe: &Probe, &Batch { lengths, width, pooling }: &Batch) -> Step {
    let sequences = &probe.device.sequences(lengths)?;
    let x = probe.random(sequences.tokens() * width)?;
    let mut y = probe.output("y", probe.dtype, lengths.len() * width)?;
    probe.run(Forward { sequences, pooling, x: x.view(), y: y.view_mut() })?;
    let terms = token_pool::forward(lengths, pooling, &magnitudes(&x.values()));
    y.expect_sums(&token_pool::forward(lengths, pooling, &x.values()), |i| terms[i])
}

fn backward(probe: &Probe, &Batch { lengths, width, pooling }: &Batch) -> Step {
    let sequences = &probe.device.sequences(lengths)?;
    let dy = probe.random(lengths.len() * width)?;
    let mut dx = probe.output("dx", probe.dtype, sequences.tokens() * width)?;
    probe.run(Backward { sequences, pooling, dy: dy.view(), dx: dx.view_mut() })?;
    dx.expect_near(&token_pool::backward(lengths, pooling, &dy.values()))
}
