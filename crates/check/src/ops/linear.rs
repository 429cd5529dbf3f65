//! A linear layer with packed weights, and its epilogues.

use std::fmt;

use gsmax_core::DType::{F32, U32};
use gsmax_core::ops::Op;
use gsmax_core::ops::linear::{Epilogue, Forward, Layer, Pack, ROUNDED_LENGTH, Rounding};
use gsmax_reference::{cast, gelu, linear};

use super::gelu::GELU_ERROR;
use super::sample::{Picks, flat_indices};
use crate::compare::{ARITHMETIC, magnitudes, tolerance};
use crate::plan::{Effort, FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

/// The reference computes about this many products at most, on some of the rows.
const PRODUCTS: usize = 20_000_000;
/// In 8 bits the error is noise, with a deviation of about 1% of a usual sum. This is seven times that.
const BYTE_ERROR: f64 = 0.07;
/// GELU is nowhere steeper than this.
const GELU_SLOPE: f64 = 1.13;

#[derive(Debug, Clone, Copy)]
enum Then {
    Nothing,
    Gelu,
    /// An addend of so many rows.
    Add(usize),
}

#[derive(Clone, Copy)]
struct Product {
    sizes: [usize; 3],
    then: Then,
    rounding: Rounding,
}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sizes: [rows, inputs, outputs], then, rounding } = self;
        let rounded = match rounding {
            Rounding::None => "",
            Rounding::Bits16 => ", in 16 bits",
            Rounding::Bits8 => ", in 8 bits",
        };
        write!(f, "{rows} rows of {inputs} to {outputs}, then {then:?}{rounded}")
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks = &[(Forward::NAME, forward as _)];
    let mut shapes = vec![[1, 1, 1], [51, 37, 19], [6, 72, 200]];
    if plan.effort >= Effort::Standard {
        shapes.extend([[257, 592, 384], [130, 1536, 40], [500, 64, 392]]);
    }
    if plan.effort == Effort::Full {
        // The layers of DINOv2 at batch 128, in which each block of a GPU has several tiles.
        shapes.extend(
            [[384, 1152], [384, 384], [384, 1536], [3072, 768]].map(|[i, o]| [32_896, i, o]),
        );
    }
    for sizes in shapes {
        for then in [Then::Nothing, Then::Gelu, Then::Add(sizes[0])] {
            plan.add(checks, &FLOATS, Product { sizes, then, rounding: Rounding::None });
            for rounding in [Rounding::Bits16, Rounding::Bits8] {
                plan.add(checks, &[F32], Product { sizes, then, rounding });
            }
        }
    }
    plan.add_twice(
        checks,
        &FLOATS,
        Product { sizes: [15, 24, 8], then: Then::Add(5), rounding: Rounding::None },
    );
    // The packed layout is each device's own, so only a product can show that it is right.
    for rounding in [Rounding::None, Rounding::Bits16, Rounding::Bits8] {
        let product = Product { sizes: [3, 75, 37], then: Then::Nothing, rounding };
        plan.add(&[(Pack::NAME, forward as _)], &FLOATS, product);
    }
    // With one input, the sums are exact enough to show GELU's own error.
    plan.add(
        checks,
        &[F32],
        Product { sizes: [100, 1, 50], then: Then::Gelu, rounding: Rounding::None },
    );
    // More tiles than an emulated GPU has blocks, and more stages than a block has room for.
    plan.add(
        checks,
        &FLOATS[1..2],
        Product { sizes: [1200, 136, 8], then: Then::Gelu, rounding: Rounding::None },
    );
}

fn forward(
    probe: &Probe,
    &Product { sizes: [rows, inputs, outputs], then, rounding }: &Product,
) -> Step {
    let dtype = probe.dtype;
    let layer = Layer { inputs, outputs, dtype, rounding };
    let x = probe.random(rows * inputs)?;
    let noise = probe.noise(2.0 / (inputs as f64).sqrt());
    let weights = cast::forward(dtype, &(0..outputs * inputs).map(noise).collect::<Vec<_>>());
    let (w, bias) = (probe.holding(F32, &weights)?, probe.input(F32, outputs, probe.noise(1.0))?);
    let addend = probe.random(outputs * if let Then::Add(rows) = then { rows } else { 1 })?;
    let epilogue = match then {
        Then::Nothing => Epilogue::Nothing,
        Then::Gelu => Epilogue::Gelu,
        Then::Add(_) => Epilogue::Add(addend.view()),
    };
    let mut packed = probe.output("packed", U32, layer.packed_len())?;
    probe.run(Pack { layer, w: w.view(), packed: packed.view_mut() })?;
    packed.fetch()?;
    let mut y = probe.output("y", dtype, rows * outputs)?;
    let (packed, bias_values) = (packed.view(), bias.values());
    probe.run(Forward {
        layer,
        packed,
        bias: bias.view(),
        epilogue,
        x: x.view(),
        y: y.view_mut(),
    })?;

    let picked = Picks::at_most(PRODUCTS / weights.len(), rows);
    let [taken, given] = [inputs, outputs].map(|it| flat_indices(&[&picked, &Picks::all(it)]));
    let (x, addend) = (x.values_at(&taken), addend.values());
    let sums = linear::forward(&weights, &bias_values, &x);
    let terms = linear::forward(&magnitudes(&weights), &magnitudes(&bias_values), &magnitudes(&x));
    let finish = |(at, &sum): (usize, &f64)| match then {
        Then::Nothing => sum,
        Then::Gelu => gelu::forward(sum),
        Then::Add(_) => sum + addend[given[at] % addend.len()],
    };
    let expected: Vec<_> = sums.iter().enumerate().map(finish).collect();
    let [of_x, of_w] =
        [&x, &weights].map(|rows| rows.chunks(inputs).map(norms).collect::<Vec<_>>());
    y.expect_sample(&given, &expected, |at| {
        let (x, w) = (of_x[at / outputs], of_w[at % outputs]);
        let rounding = match rounding {
            Rounding::None => 0.0,
            Rounding::Bits8 if probe.device.backend().multiplies_bytes() => {
                BYTE_ERROR * x[1] * w[1] / (inputs as f64).sqrt()
            }
            // Each term of one row is off by half a step at most, and meets a term of the other.
            _ => (x[1] * w[0] + w[1] * x[0]) * 0.51 / f64::from(ROUNDED_LENGTH),
        };
        let product = tolerance(dtype, sums[at] - bias_values[at % outputs]);
        let before = product + ARITHMETIC * terms[at] + rounding;
        let before = if let Then::Gelu = then { GELU_SLOPE * before + GELU_ERROR } else { before };
        before + tolerance(dtype, expected[at])
    })
}

/// The sum of a row's magnitudes, and its length.
fn norms(row: &[f64]) -> [f64; 2] {
    [row.iter().map(|it| it.abs()).sum(), row.iter().map(|it| it * it).sum::<f64>().sqrt()]
}
