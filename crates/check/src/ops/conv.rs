//! Convolutions and matrix products.

use gsmax_core::DType::{BF16, F32};
use gsmax_core::ops::Op;
use gsmax_core::ops::conv::{BackwardData, BackwardFilter, Forward, Shape};
use gsmax_reference::conv;

use super::sample::{Picks, flat_indices};
use crate::compare::{magnitudes, sum_tolerance};
use crate::plan::{Check, Effort, FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;
use crate::tensor::Tensor;

/// Above this many products, the reference computes only some images, channels or filters.
const WHOLE_UP_TO: usize = 20_000_000;

/// A convolution of random tensors.
#[derive(Debug, Clone, Copy)]
pub struct Convolution(pub Shape);

impl std::fmt::Display for Convolution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Shape { filters, kernel, stride, padding, .. } = self.0;
        write!(
            f,
            "{:?} to {filters}, kernel {kernel}, stride {stride}, padding {padding}",
            self.0.input()
        )
    }
}

fn convolution(
    input: [usize; 4],
    filters: usize,
    kernel: usize,
    stride: usize,
    padding: usize,
) -> Convolution {
    let [batch, height, width, channels] = input;
    Convolution(Shape { batch, height, width, channels, filters, kernel, stride, padding })
}

fn linear(rows: usize, inputs: usize, outputs: usize) -> Convolution {
    Convolution(Shape::linear(rows, inputs, outputs))
}

pub(super) fn plan(plan: &mut Plan) {
    let checks: [Check<Convolution>; 3] = [
        (Forward::NAME, forward),
        (BackwardData::NAME, backward_data),
        (BackwardFilter::NAME, backward_filter),
    ];
    for problem in [convolution([2, 6, 5, 8], 16, 3, 1, 1), linear(9, 24, 8)] {
        plan.add_twice(&checks, &FLOATS, problem);
    }
    let small = [
        convolution([1, 1, 1, 1], 1, 1, 1, 0),
        convolution([3, 8, 8, 3], 16, 3, 1, 1),
        convolution([2, 8, 7, 5], 3, 3, 2, 1),
        convolution([2, 8, 7, 16], 24, 3, 2, 1),
        convolution([2, 8, 7, 8], 8, 3, 2, 0),
        convolution([2, 8, 7, 3], 5, 2, 2, 0),
        convolution([1, 6, 7, 5], 8, 4, 1, 2),
        convolution([1, 9, 8, 3], 6, 8, 1, 4),
        convolution([2, 10, 7, 2], 7, 5, 3, 4),
        convolution([2, 5, 4, 1], 16, 3, 1, 1),
        convolution([2, 1, 1, 8], 8, 3, 1, 1),
        convolution([2, 5, 4, 24], 16, 1, 1, 0),
        convolution([2, 8, 7, 16], 24, 1, 2, 0),
        convolution([1, 3, 3, 16], 160, 3, 1, 1),
        // The CPU's Winograd kernels: ragged blocks, a short panel, and a second slice of tiles.
        convolution([2, 7, 6, 48], 80, 3, 1, 1),
        convolution([137, 3, 3, 32], 32, 3, 1, 1),
        linear(129, 5, 3),
        linear(5, 160, 100),
        linear(2, 2500, 10),
    ];
    for (turn, problem) in small.into_iter().enumerate() {
        plan.add(&checks, plan.floats(Effort::Standard, turn), problem);
    }
    // Hopper has kernels for these: tiles of several images, and of a part of one.
    plan.add(&checks, &[BF16], convolution([3, 8, 8, 160], 160, 3, 1, 1));
    plan.add(&checks, &[BF16], convolution([1, 16, 32, 160], 160, 3, 1, 1));
    if plan.effort >= Effort::Standard {
        for problem in [
            convolution([5, 8, 8, 320], 160, 3, 1, 1),
            convolution([3, 16, 16, 160], 320, 3, 1, 1),
            convolution([1, 32, 8, 160], 160, 3, 1, 1),
            convolution([2, 48, 16, 160], 160, 3, 1, 1),
        ] {
            plan.add(&checks, &[BF16], problem);
        }
        for problem in [
            convolution([5, 32, 32, 3], 32, 3, 1, 1),
            convolution([3, 16, 16, 32], 64, 3, 1, 1),
            convolution([3, 9, 9, 160], 160, 3, 1, 1),
            convolution([3, 9, 8, 160], 320, 3, 2, 1),
            convolution([3, 9, 8, 160], 320, 1, 2, 0),
            convolution([2, 7, 7, 100], 44, 5, 1, 2),
            convolution([129, 4, 4, 24], 5, 3, 1, 1),
            linear(128, 640, 100),
            linear(33, 100, 2500),
            linear(70_001, 3, 2),
        ] {
            plan.add(&checks, &FLOATS, problem);
        }
    }
    if plan.effort == Effort::Full {
        for problem in real_layers() {
            plan.add(&checks, &[F32, BF16], problem);
        }
    }
}

/// The layers of WRN-28-10 and then of the small net, at batch 128.
fn real_layers() -> impl Iterator<Item = Convolution> {
    // The side of the image, channels, filters, kernel and stride.
    let layers = [
        (32, 3, 16, 3, 1),
        (32, 16, 160, 3, 1),
        (32, 16, 160, 1, 1),
        (32, 160, 160, 3, 1),
        (32, 160, 320, 3, 2),
        (32, 160, 320, 1, 2),
        (16, 320, 320, 3, 1),
        (16, 320, 640, 3, 2),
        (16, 320, 640, 1, 2),
        (8, 640, 640, 3, 1),
        (32, 3, 32, 3, 1),
        (16, 32, 64, 3, 1),
        (8, 64, 128, 3, 1),
        (8, 128, 128, 3, 1),
        (4, 128, 128, 3, 1),
        (1, 128, 100, 1, 1),
    ];
    layers.into_iter().map(|(side, channels, filters, kernel, stride)| {
        convolution([128, side, side, channels], filters, kernel, stride, kernel / 2)
    })
}

pub fn forward(probe: &Probe, &Convolution(shape): &Convolution) -> Step {
    let (x, w) = (probe.random(shape.input())?, probe.random(shape.filter())?);
    let mut y = probe.output("y", probe.dtype, shape.output())?;
    probe.run(Forward { shape, x: x.view(), w: w.view(), y: y.view_mut() })?;
    let part = Part::new(&shape, [3, shape.channels, 5]);
    part.expect(&mut y, &part.y, conv::forward, [x.values_at(&part.x), w.values_at(&part.w)])
}

pub fn backward_data(probe: &Probe, &Convolution(shape): &Convolution) -> Step {
    let (w, dy) = (probe.random(shape.filter())?, probe.random(shape.output())?);
    let mut dx = probe.output("dx", probe.dtype, shape.input())?;
    probe.run(BackwardData { shape, w: w.view(), dy: dy.view(), dx: dx.view_mut() })?;
    let part = Part::new(&shape, [3, 5, shape.filters]);
    part.expect(
        &mut dx,
        &part.x,
        conv::backward_data,
        [w.values_at(&part.w), dy.values_at(&part.y)],
    )
}

pub fn backward_filter(probe: &Probe, &Convolution(shape): &Convolution) -> Step {
    let (x, dy) = (probe.random(shape.input())?, probe.random(shape.output())?);
    let mut dw = probe.output("dw", F32, shape.filter())?;
    probe.run(BackwardFilter { shape, x: x.view(), dy: dy.view(), dw: dw.view_mut() })?;
    let part = Part::new(&shape, [shape.batch, 4, 4]);
    part.expect(
        &mut dw,
        &part.w,
        conv::backward_filter,
        [x.values_at(&part.x), dy.values_at(&part.y)],
    )
}

/// Some of a convolution's images, channels and filters, which make a smaller convolution. It has
/// the same results so long as it keeps the whole of the axis that the op sums over.
struct Part {
    shape: Shape,
    /// Where its elements lie in the whole input, filters and output.
    x: Vec<usize>,
    w: Vec<usize>,
    y: Vec<usize>,
}

impl Part {
    fn new(whole: &Shape, [images, channels, filters]: [usize; 3]) -> Self {
        let [_, rows, columns, _] = whole.output();
        let products = whole.batch * rows * columns * whole.filter().iter().product::<usize>();
        let pick = |count, extent| {
            Picks::at_most(if products > WHOLE_UP_TO { count } else { extent }, extent)
        };
        let (images, channels, filters) = (
            pick(images, whole.batch),
            pick(channels, whole.channels),
            pick(filters, whole.filters),
        );
        Self {
            shape: Shape {
                batch: images.len(),
                channels: channels.len(),
                filters: filters.len(),
                ..*whole
            },
            x: flat_indices(&[&images, &Picks::all(whole.height * whole.width), &channels]),
            w: flat_indices(&[&filters, &Picks::all(whole.kernel * whole.kernel), &channels]),
            y: flat_indices(&[&images, &Picks::all(rows * columns), &filters]),
        }
    }

    fn expect(
        &self,
        output: &mut Tensor,
        indices: &[usize],
        reference: fn(&Shape, &[f64], &[f64]) -> Vec<f64>,
        [a, b]: [Vec<f64>; 2],
    ) -> Step {
        let (expected, terms) = rayon::join(
            || reference(&self.shape, &a, &b),
            || reference(&self.shape, &magnitudes(&a), &magnitudes(&b)),
        );
        // The inputs' dtype, since a filter gradient may be rounded to it on its way to `f32`.
        let dtype = output.probe.dtype;
        output.expect_sample(indices, &expected, |i| sum_tolerance(dtype, expected[i], terms[i]))
    }
}
