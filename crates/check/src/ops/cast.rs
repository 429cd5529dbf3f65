//! Conversion between floating-point dtypes.

use gsmax_core::ops::Op;
use gsmax_core::ops::cast::Forward;
use gsmax_reference::cast;

use super::flat::{self, Flat, spiked};
use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

/// Ties of `f16` and of `bf16` that round down and up, the edge of `f16`'s range, and its subnormals.
const EDGES: [f64; 9] = [2049.0, 2051.0, 257.0, -259.0, 65519.0, 65520.0, -1e30, 1e-7, 2e-8];

pub(super) fn plan(plan: &mut Plan) {
    flat::plan(plan, &[(Forward::NAME, to_each_dtype)], &FLOATS);
}

fn to_each_dtype(probe: &Probe, &Flat(len): &Flat) -> Step {
    for (from, to) in FLOATS.map(|to| (probe.dtype, to)) {
        let noise = spiked(probe);
        let x =
            probe.input(from, len, |i| EDGES.get(i % 101).copied().unwrap_or_else(|| noise(i)))?;
        let mut y = probe.output("y", to, len)?;
        probe.run(Forward { x: x.view(), y: y.view_mut() })?;
        y.expect_exactly(&cast::forward(to, &x.values()))?;
    }
    Ok(())
}
