//! Normalises each row by its own mean and variance.

use std::fmt;

use gsmax_core::DType::F32;
use gsmax_core::ops::Op;
use gsmax_core::ops::layer_norm::{Backward, Forward, MAX_WIDTH};
use gsmax_reference::layer_norm;

use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

const EPSILON: f32 = 1e-6;

#[derive(Clone, Copy)]
struct Rows {
    count: usize,
    width: usize,
    mean: f64,
    deviation: f64,
}

impl fmt::Display for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows of {}, {} ± {}", self.count, self.width, self.mean, self.deviation)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks = &[(Forward::NAME, forward as _), (Backward::NAME, backward as _)];
    for (count, width) in
        [(1, 1), (70, 13), (plan.quick_or(19, 301), 384), (3, 1030), (2, MAX_WIDTH)]
    {
        plan.add_twice(checks, &FLOATS, Rows { count, width, mean: 0.5, deviation: 2.0 });
    }
    // Enough rows for a GPU to sum them in slices.
    plan.add(&checks[1..], &[F32], Rows { count: 600, width: 8, mean: 0.5, deviation: 2.0 });
    // The mean of the squares would lose the first variance, and epsilon outweighs the second.
    for (mean, deviation) in [(1000.0, 1.0), (0.0, 1e-4), (0.0, 0.0)] {
        plan.add(checks, &[F32], Rows { count: 5, width: 384, mean, deviation });
    }
}

fn forward(probe: &Probe, &Rows { count, width, mean, deviation }: &Rows) -> Step {
    let noise = probe.noise(deviation);
    let x = probe.input(probe.dtype, count * width, |i| mean + noise(i))?;
    let affine = probe.input(F32, 2 * width, probe.noise(1.0))?;
    let mut y = probe.output("y", probe.dtype, count * width)?;
    probe.run(Forward { epsilon: EPSILON, affine: affine.view(), x: x.view(), y: y.view_mut() })?;

    let (affine, offset) = (affine.values(), 1.0 + mean / deviation.max(1.0) / 10.0);
    let terms = |i: usize| affine[i % width].abs() * offset + affine[width + i % width].abs();
    y.expect_sums(&layer_norm::forward(EPSILON.into(), &affine, &x.values()), terms)
}

fn backward(probe: &Probe, &Rows { count, width, mean, deviation }: &Rows) -> Step {
    let noise = probe.noise(deviation);
    let x = probe.input(probe.dtype, count * width, |i| mean + noise(i))?;
    let (affine, dy) =
        (probe.input(F32, 2 * width, probe.noise(1.0))?, probe.random(count * width)?);
    let mut dx = probe.output("dx", probe.dtype, count * width)?;
    let mut daffine = probe.output("daffine", F32, 2 * width)?;
    probe.run(Backward {
        epsilon: EPSILON,
        affine: affine.view(),
        x: x.view(),
        dy: dy.view(),
        dx: dx.view_mut(),
        daffine: daffine.view_mut(),
    })?;

    // A large mean costs the normalised values precision, as it does in the forward pass.
    let offset = 1.0 + mean / deviation.max(1.0) / 10.0;
    let [affine, x, dy] = [&affine, &x, &dy].map(|tensor| tensor.values());
    let (mut dx_terms, mut daffine_terms) = (Vec::new(), vec![0.0; 2 * width]);
    for (x, dy) in x.chunks(width).zip(dy.chunks(width)) {
        let (normalised, deviation) = layer_norm::normalise(EPSILON.into(), x);
        let scaled = |c: usize| (dy[c] * affine[c]).abs();
        let usual = (0..width).map(scaled).sum::<f64>() / width as f64;
        for c in 0..width {
            let size = normalised[c].abs() + offset;
            dx_terms.push((scaled(c) + usual * size) / deviation);
            daffine_terms[c] += dy[c].abs() * size;
            daffine_terms[width + c] += dy[c].abs();
        }
    }
    let [expected_dx, expected_daffine] = layer_norm::backward(EPSILON.into(), &affine, &x, &dy);
    dx.expect_sums(&expected_dx, |i| dx_terms[i])?;
    daffine.expect_sums(&expected_daffine, |c| daffine_terms[c])
}
