//! Self-attention within each sequence.

use std::fmt;

use gsmax_core::DType::{F16, F32};
use gsmax_core::ops::Op;
use gsmax_core::ops::attention::{Backward, Forward, HIDDEN, ROUNDED_TOP};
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
    bias: Bias,
    rounded: bool,
}

#[derive(Debug, Clone, Copy)]
enum Bias {
    None,
    /// Noise, up to this distance.
    Within(usize),
    /// The same, and no weight from there on.
    Window(usize),
}

impl fmt::Display for Heads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lengths, count, depth, sharpness, bias, rounded } = self;
        let rounded = if *rounded { ", rounded" } else { "" };
        write!(
            f,
            "{count} heads of {depth} on {lengths:?}, sharpness {sharpness}, bias {bias:?}{rounded}"
        )
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks = &[(Forward::NAME, forward as _), (Backward::NAME, backward as _)];
    let heads = |lengths: &[usize], count, depth, sharpness| Heads {
        lengths: lengths.into(),
        count,
        depth,
        sharpness,
        bias: Bias::None,
        rounded: false,
    };
    plan.add_twice(checks, &FLOATS, heads(&[3, 1, 17], 2, 32, 1.0));
    plan.add(checks, &FLOATS, heads(&[1], 1, 1, 1.0));
    plan.add(checks, &FLOATS, heads(&[5, 2, 9], 3, 5, 2.0));
    plan.add(checks, &FLOATS, heads(&[6], 1, 128, 1.0));
    // Scores that would overflow without their maximum, in two tiles of keys and of queries.
    plan.add(checks, &FLOATS[1..], heads(&[2, 101], 1, 64, 40.0));
    plan.add(checks, &FLOATS, Heads { bias: Bias::Within(3), ..heads(&[9, 2], 3, 6, 1.0) });
    plan.add(checks, &FLOATS[1..], Heads { bias: Bias::Window(5), ..heads(&[3, 83], 1, 64, 1.0) });
    plan.add(&checks[..1], &FLOATS[..1], Heads { rounded: true, ..heads(&[51, 2], 2, 20, 1.0) });
    if plan.effort >= Effort::Standard {
        for bias in [Bias::Within(40), Bias::Window(17)] {
            let biased = Heads { bias, ..heads(&[130, 7, 49], 2, 64, 2.0) };
            plan.add(checks, &FLOATS, biased.clone());
            plan.add(&checks[..1], &FLOATS[..1], Heads { rounded: true, ..biased });
        }
        // With no sharpness every weight is the largest, and so are the sums.
        for (depth, sharpness) in [(32, 0.0), (128, 2.0)] {
            plan.add(
                &checks[..1],
                &FLOATS[..1],
                Heads { rounded: true, ..heads(&[337, 65], 1, depth, sharpness) },
            );
        }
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
    /// The table of the bias, and its values.
    fn table<'a>(&self, probe: &'a Probe) -> Step<(Option<Tensor<'a>>, Vec<f64>)> {
        let (Bias::Within(reach) | Bias::Window(reach)) = self.bias else {
            return Ok((None, Vec::new()));
        };
        let (each, noise) = (2 * reach + 1, probe.noise(1.0));
        let is_hidden =
            |i: usize| matches!(self.bias, Bias::Window(_)) && [0, each - 1].contains(&(i % each));
        let table = probe.input(F32, self.count * each, |i| {
            if is_hidden(i) { HIDDEN.into() } else { noise(i) }
        })?;
        let values = table.values();
        Ok((Some(table), values))
    }

    /// The length of the result, and a random input.
    fn input<'a>(&self, probe: &'a Probe) -> Step<(usize, Tensor<'a>)> {
        let (width, sharpness, noise) = (self.count * self.depth, self.sharpness, probe.noise(1.0));
        let len = self.lengths.iter().sum::<usize>() * width;
        let scale = |i: usize| if (i / width).is_multiple_of(3) { sharpness } else { 1.0 };
        Ok((len, probe.input(probe.dtype, 3 * len, |i| noise(i) * scale(i))?))
    }
}

fn forward(probe: &Probe, heads: &Heads) -> Step {
    let &Heads { ref lengths, count, depth, sharpness, rounded, .. } = heads;
    let (table, bias) = &heads.table(probe)?;
    let (sequences, (len, qkv)) = (&probe.device.sequences(lengths)?, heads.input(probe)?);
    let part = |i: usize| i / (count * depth) % 3;
    let mut y = probe.output("y", probe.dtype, len)?;
    probe.run(Forward {
        sequences,
        heads: count,
        bias: table.as_ref().map(Tensor::view),
        rounded,
        qkv: qkv.view(),
        y: y.view_mut(),
    })?;

    let values = qkv.values();
    let unsigned =
        values.iter().enumerate().map(|(i, &it)| if part(i) == 2 { it.abs() } else { it });
    let terms = attention::forward(lengths, count, bias, &unsigned.collect::<Vec<_>>());
    let [query, key, value] = [0, 1, 2].map(|own| {
        let of_part = values.iter().enumerate().filter(|it| part(it.0) == own);
        of_part.fold(0.0, |top, (_, it)| it.abs().max(top))
    });
    // Half a step on each value, and a step's worth of noise on the scores and on the weights.
    let rounding = |terms: f64| (2.0 * value + query * key * terms) / f64::from(ROUNDED_TOP);
    // The softmax turns a score's absolute error into a relative one.
    y.expect_within(&attention::forward(lengths, count, bias, &values), |i| {
        tolerance(probe.dtype, terms[i])
            + ARITHMETIC * sharpness * terms[i]
            + if rounded { rounding(terms[i]) } else { 0.0 }
    })
}

fn backward(probe: &Probe, heads: &Heads) -> Step {
    let &Heads { ref lengths, count, sharpness, .. } = heads;
    let (table, bias) = &heads.table(probe)?;
    let (sequences, (len, qkv)) = (&probe.device.sequences(lengths)?, heads.input(probe)?);
    let (dy, mut dqkv) = (probe.random(len)?, probe.output("dqkv", probe.dtype, 3 * len)?);
    let (qkv_view, dy_view) = (qkv.view(), dy.view());
    probe.run(Backward {
        sequences,
        heads: count,
        bias: table.as_ref().map(Tensor::view),
        qkv: qkv_view,
        dy: dy_view,
        dqkv: dqkv.view_mut(),
    })?;

    let (qkv, dy) = (qkv.values(), dy.values());
    // Below these, a weight that is rounded or levelled off has no relative precision.
    let terms =
        backward_terms(heads, bias, &qkv, &dy, if probe.dtype == F16 { 1e-4 } else { 1e-12 });
    dqkv.expect_within(&attention::backward(lengths, count, bias, &qkv, &dy), |i| {
        tolerance(probe.dtype, terms[i]) + ARITHMETIC * sharpness * terms[i]
    })
}

/// The summed magnitudes of the terms of each gradient, if no weight is below `least`.
fn backward_terms(heads: &Heads, bias: &[f64], qkv: &[f64], dy: &[f64], least: f64) -> Vec<f64> {
    let mut terms = vec![0.0; qkv.len()];
    attention::for_each_query(&heads.lengths, heads.count, bias, qkv, |query| {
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
