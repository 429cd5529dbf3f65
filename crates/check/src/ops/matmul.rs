//! The product of two matrices.

use std::fmt;

use gsmax_core::DType::{BF16, F32};
use gsmax_core::ops::Op;
use gsmax_core::ops::matmul::{Forward, Shape, Shift, Transposed};
use gsmax_reference::matmul;

use super::sample::{Picks, flat_indices};
use crate::compare::{magnitudes, sum_tolerance, tolerance};
use crate::plan::{Effort, Plan};
use crate::probe::Probe;
use crate::report::Step;

/// The reference computes about this many products at most, on some of the rows.
const PRODUCTS: usize = 10_000_000;

#[derive(Debug, Clone, Copy)]
enum Then {
    Nothing,
    Bias,
    /// A bias, and an addend of so many rows.
    Add(usize),
}

#[derive(Clone, Copy)]
struct Product {
    shape: Shape,
    transposed: Transposed,
    then: Then,
}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shape: Shape { rows, terms, columns }, transposed, then } = self;
        write!(f, "{rows} × {terms} × {columns}, {transposed:?} transposed, then {then:?}")
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks = &[(Forward::NAME, forward as _)];
    let mut shapes = vec![[1, 1, 1], [51, 37, 19], [6, 72, 200], [8, 1101, 8]];
    if plan.effort >= Effort::Standard {
        shapes.extend([[257, 384, 130], [130, 1536, 40], [96, 2310, 64]]);
    }
    if plan.effort == Effort::Full {
        shapes.extend([[16_448, 384, 1536], [1536, 16_448, 384], [700, 1536, 384]]);
    }
    for transposed in [Transposed::Neither, Transposed::Left, Transposed::Right] {
        let product = |[rows, terms, columns]: [usize; 3], then| Product {
            shape: Shape { rows, terms, columns },
            transposed,
            then,
        };
        for &sizes in &shapes {
            plan.add(checks, &[F32, BF16], product(sizes, Then::Nothing));
            if transposed == Transposed::Right {
                plan.add(checks, &[F32, BF16], product(sizes, Then::Bias));
                plan.add(checks, &[F32, BF16], product(sizes, Then::Add(sizes[0])));
            }
        }
        plan.add_twice(checks, &[F32, BF16], product([15, 24, 8], Then::Add(5)));
    }
}

fn forward(probe: &Probe, &Product { shape, transposed, then }: &Product) -> Step {
    let (Shape { rows, terms, columns }, dtype) = (shape, transposed.result(probe.dtype));
    let (a, b) = (probe.random(rows * terms)?, probe.random(terms * columns)?);
    let bias = probe.input(F32, columns, probe.noise(1.0))?;
    let addend_rows = if let Then::Add(rows) = then { rows } else { 1 };
    let addend = probe.input(dtype, addend_rows * columns, probe.noise(1.0))?;
    let shift = match then {
        Then::Nothing => None,
        Then::Bias => Some(Shift { bias: bias.view(), addend: None }),
        Then::Add(_) => Some(Shift { bias: bias.view(), addend: Some(addend.view()) }),
    };
    let mut y = probe.output("y", dtype, rows * columns)?;
    probe.run(Forward { shape, transposed, a: a.view(), b: b.view(), shift, y: y.view_mut() })?;

    let picked = Picks::at_most((PRODUCTS / (terms * columns)).max(2), rows);
    let indices = flat_indices(&[&picked, &Picks::all(columns)]);
    let [a, b, bias, addend] = [&a, &b, &bias, &addend].map(|tensor| tensor.values());
    let product = |a: &[f64], b: &[f64]| -> Vec<_> {
        indices.iter().map(|&index| matmul::element(shape, transposed, a, b, index)).collect()
    };
    let (sums, sizes) = (product(&a, &b), product(&magnitudes(&a), &magnitudes(&b)));
    let added = |index: usize| match then {
        Then::Nothing => [0.0; 2],
        Then::Bias => [bias[index % columns], 0.0],
        Then::Add(_) => [bias[index % columns], addend[index % addend.len()]],
    };
    let shifted = |(sum, &index): (&f64, &usize)| sum + added(index).iter().sum::<f64>();
    let expected: Vec<_> = sums.iter().zip(&indices).map(shifted).collect();
    y.expect_sample(&indices, &expected, |at| {
        let size = sizes[at] + magnitudes(&added(indices[at])).iter().sum::<f64>();
        let rounded_early = if shift.is_some() { tolerance(dtype, sums[at]) } else { 0.0 };
        sum_tolerance(dtype, expected[at], size) + rounded_early
    })
}
