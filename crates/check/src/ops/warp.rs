//! Affine maps of images.

use std::fmt;

use gsmax_core::DType;
use gsmax_core::ops::Op;
use gsmax_core::ops::warp::{ENTRY, Forward};
use gsmax_reference::warp;

use crate::compare::magnitudes;
use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

/// Their places are exact in `f32`: no change, a crop, a turn that leaves the image, and a mirror.
const TABLE: [[f64; ENTRY]; 4] = [
    [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0],
    [0.625, 0.0, 1.25, 0.0, 0.75, 0.125, 1.5, -0.25, 0.5],
    [0.875, -0.5, 1.5, 0.5, 0.875, -2.25, 0.5, 0.5, -1.0],
    [1.0, 0.0, 0.0, 0.0, -1.0, 6.5, 0.0, 1.0, 0.0],
];

#[derive(Clone, Copy)]
struct Images(usize, [usize; 3]);

impl fmt::Display for Images {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} images of {:?}", self.0, self.1)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    for images in [Images(3, [1, 1, 1]), Images(12, [7, 9, 3]), Images(9, [10, 4, 2])] {
        plan.add_twice(&[(Forward::NAME, forward)], &FLOATS, images);
    }
}

fn forward(probe: &Probe, &Images(rows, image): &Images) -> Step {
    let (len, rng, step, first) = (image.iter().product::<usize>(), probe.rng(), 70_001u32, 5);
    let (x, mut y) = (probe.random(rows * len)?, probe.output("y", probe.dtype, rows * len)?);
    let table = probe.holding(DType::F32, TABLE.as_flattened())?;
    let counter = probe.holding(DType::U32, &[step])?;
    let (table, x_view) = (table.view(), x.view());
    probe.run(Forward {
        image,
        table,
        rng,
        step: counter.view(),
        first,
        x: x_view,
        y: y.view_mut(),
    })?;
    let entry = |row| TABLE[rng.fork(step.into()).below(first + row, TABLE.len() as u32) as usize];
    let values = x.values();
    let expected: Vec<_> = values
        .chunks(len)
        .zip(0..)
        .flat_map(|(x, row)| warp::image(image, entry(row), x))
        .collect();
    let largest = magnitudes(&values).into_iter().fold(1.0, f64::max);
    y.expect_sums(&expected, |_| largest)
}
