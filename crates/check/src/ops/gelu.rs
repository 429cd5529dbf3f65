//! The Gaussian error linear unit.

use gsmax_core::ops::Op;
use gsmax_core::ops::gelu::{Backward, Curve, Forward};
use gsmax_reference::gelu;

use super::flat::{self, Flat};
use crate::compare::tolerance;
use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

/// The absolute errors that the op's description allows.
pub(super) const GELU_ERROR: f64 = 1e-6;
const SLOPE_ERROR: f64 = 1e-5;

pub(super) fn plan(plan: &mut Plan) {
    flat::plan(plan, &[(Forward::NAME, forward), (Backward::NAME, backward)], &FLOATS);
}

/// Noise in which some elements lie far out in the tails.
fn wide(probe: &Probe) -> impl Fn(usize) -> f64 + Sync + use<> {
    let noise = probe.noise(2.0);
    move |i| noise(i) * if i % 10 == 9 { 300.0 } else { 1.0 }
}

fn forward(probe: &Probe, &Flat(len): &Flat) -> Step {
    result(probe, len, Curve::Normal, gelu::forward)?;
    result(probe, len, Curve::Tanh, gelu::by_tanh)
}

fn backward(probe: &Probe, &Flat(len): &Flat) -> Step {
    gradient(probe, len, Curve::Normal, gelu::slope)?;
    gradient(probe, len, Curve::Tanh, gelu::slope_by_tanh)
}

fn result(probe: &Probe, len: usize, curve: Curve, reference: fn(f64) -> f64) -> Step {
    let x = probe.input(probe.dtype, len, wide(probe))?;
    let mut y = probe.output("y", probe.dtype, len)?;
    probe.run(Forward { curve, x: x.view(), y: y.view_mut() })?;
    let expected: Vec<_> = x.values().into_iter().map(reference).collect();
    y.expect_within(&expected, |i| tolerance(probe.dtype, expected[i]) + GELU_ERROR)
}

fn gradient(probe: &Probe, len: usize, curve: Curve, slope: fn(f64) -> f64) -> Step {
    let (x, dy) = (probe.input(probe.dtype, len, wide(probe))?, probe.random(len)?);
    let mut dx = probe.output("dx", probe.dtype, len)?;
    probe.run(Backward { curve, x: x.view(), dy: dy.view(), dx: dx.view_mut() })?;
    let (x, dy) = (x.values(), dy.values());
    let expected: Vec<_> = (0..len).map(|i| dy[i] * slope(x[i])).collect();
    dx.expect_within(&expected, |i| tolerance(probe.dtype, expected[i]) + SLOPE_ERROR * dy[i].abs())
}
