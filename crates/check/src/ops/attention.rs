//! Self-attention within each sequence.

use std::fmt;

use gsmax_core::DType::F16;
use gsmax_core::ops::Op;
use gsmax_core::ops::attention::{Backward, Forward};
use gsmax_reference::attention;

use crate::compare::{ARITHMETIC, tolerance};
use crate::plan::{Effort, FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;
use crate::tensor::Tensor;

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
    let checks = &[(Forward::NAME, forward as _), (Backward::NAME, backward as _)];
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

impl Heads {
    /// The length of the result, and a random input.
    fn input<'a>(&self, probe: &'a Probe) -> Step<(usize, Tensor<'a>)> {
        let (width, sharpness, noise) = (self.count * self.depth, self.sharpness, probe.noise(1.0));
        let len = self.lengths.iter().sum::<usize>() * width;
        let scale = |i: usize| if (i / width).is_multiple_of(3) { sharpness } else { 1.0 };
        Ok((len, probe.input(probe.dtype, 3 * len, |i| noise(i) * scale(i))?))
    }
}

fn forward(probe: &Probe, heads: &Heads) -> Step {
    let &Heads { ref lengths, count, depth, sharpness } = heads;
    let (sequences, (len, qkv)) = (&probe.device.sequences(lengths)?, heads.input(probe)?);
    let part = |i: usize| i / (count * depth) % 3;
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

fn backward(probe: &Probe, heads: &Heads) -> Step {
    let &Heads { ref lengths, count, sharpness, .. } = heads;
    let (sequences, (len, qkv)) = (&probe.device.sequences(lengths)?, heads.input(probe)?);
    let (dy, mut dqkv) = (probe.random(len)?, probe.output("dqkv", probe.dtype, 3 * len)?);
    let (qkv_view, dy_view) = (qkv.view(), dy.view());
    probe.run(Backward {
        sequences,
        heads: count,
        qkv: qkv_view,
        dy: dy_view,
        dqkv: dqkv.view_mut(),
    })?;

    let (qkv, dy) = (qkv.values(), dy.values());
    // Below these, a weight that is rounded or levelled off has no relative precision.
    let terms = backward_terms(heads, &qkv, &dy, if probe.dtype == F16 { 1e-4 } else { 1e-12 });
    dqkv.expect_within(&attention::backward(lengths, count, &qkv, &dy), |i| {
        tolerance(probe.dtype, terms[i]) + ARITHMETIC * sharpness * terms[i]
    })
}

/// The summed magnitudes of the terms of each gradient, if no weight is below `least`.
fn backward_terms(heads: &Heads, qkv: &[f64], dy: &[f64], least: f64) -> Vec<f64> {
    let mut terms = vec![0.0; qkv.len()];
    attention::for_each_query(&heads.lengths, heads.count, qkv, |query| {
        let dy = &dy[query.result..][..query.depth];
        let size = |value: usize| dy.iter().zip(&qkv[value..]).map(|(a, b)| (a * b).abs()).sum();
        let sizes: Vec<f64> = query.values.iter().copied().map(size).collect();
        let mean: f64 = sizes.iter().zip(&query.weights).map(|(size, weight)| size * weight).sum();
        for (at, weight) in query.weights.iter().map(|weight| weight.max(least)).enumerate() {
            let dscore = weight * (sizes[at] + mean) / (query.depth as f64).sqrt();
            for (c, dy) in dy.iter().enumerate() {
                terms[query.start + c] += dscore * qkv[query.keys[at] + c].abs();
                terms[query.keys[at] + c] += dscore * qkv[query.start + c].abs();
                terms[query.values[at] + c] += weight * dy.abs();
            }
        }
    });
    terms
}
