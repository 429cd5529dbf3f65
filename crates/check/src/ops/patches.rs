//! Cuts pictures into the tokens of a vision transformer.

use std::fmt;

use gsmax_core::DType::U8;
use gsmax_core::ops::Op;
use gsmax_core::ops::patches::{Forward, Shape};
use gsmax_reference::patches;

use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

#[derive(Clone, Copy)]
struct Pictures(usize, Shape);

impl fmt::Display for Pictures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} pictures, {:?}", self.0, self.1)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    for (count, across, patch, has_class) in
        [(1, 1, 1, true), (3, 3, 4, true), (2, plan.quick_or(2, 16), 14, true), (3, 2, 4, false)]
    {
        let pictures = Pictures(count, Shape { across, patch, has_class });
        plan.add_twice(&[(Forward::NAME, forward)], &FLOATS, pictures);
    }
}

fn forward(probe: &Probe, &Pictures(count, shape): &Pictures) -> Step {
    let rng = probe.rng();
    let pixels = probe.input(U8, count * shape.bytes(), |i| rng.below(i as u32, 256).into())?;
    let mut y = probe.output("y", probe.dtype, count * shape.tokens() * shape.width())?;
    probe.run(Forward { shape, pixels: pixels.view(), y: y.view_mut() })?;
    y.expect_exactly(&patches::forward(shape, &pixels.values()))
}
