//! GSMax with the channels before the pixels.

use std::fmt;

use gsmax_core::ops::Op;
use gsmax_core::ops::planar_gsmax::{Backward, Forward};
use gsmax_core::{DType, Groups, Temperature};
use gsmax_reference::planar_gsmax::{self, transposed};

use super::grouped::{BENCH_ROW, Grouped, Logits};
use super::gsmax::backward_terms;
use crate::compare::tolerance;
use crate::plan::{Check, Effort, Plan};
use crate::probe::Probe;
use crate::report::Step;

/// Rows of logits, so many of which make an image.
#[derive(Debug, Clone)]
struct Planar(Grouped, usize);

impl fmt::Display for Planar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, in planes of {}", self.0, self.1)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    let checks: [Check<Planar>; 2] = [(Forward::NAME, forward), (Backward::NAME, backward)];
    let splits = [&[1][..], &[1, 2], &[2; 3], &[5, 5], &BENCH_ROW, &[50], &[300, 2]];
    let logits = [(Logits::Spread(2.0), 1.0), (Logits::Extreme, 0.5), (Logits::Spread(12.0), 0.25)];
    let mut turn = 0;
    for sizes in splits {
        let groups = Groups::ragged(sizes.iter().sum(), sizes).expect("the sizes add up");
        // Less than a vector, whole ones, a ragged last one, and planes that threads share.
        for plane in [1, 3, 16, 49, 85, 1040, 8209] {
            if plane * groups.width() > if plan.effort == Effort::Quick { 1000 } else { 25_000 } {
                continue;
            }
            for (logits, temperature) in logits.clone() {
                let temperature = Temperature::new(temperature).expect("it is positive");
                let rows = Grouped { groups: groups.clone(), rows: 3 * plane, temperature, logits };
                plan.add(&checks, plan.floats(Effort::Standard, turn), Planar(rows, plane));
                turn += 1;
            }
        }
    }
    // Each of these weights is lost when it is added to the ground state's 1.
    let (groups, temperature) = (Groups::uniform(3000, 3000).expect("it fits"), Temperature::ONE);
    let rows = Grouped { groups, rows: 2, temperature, logits: Logits::Repeating(vec![-17.0]) };
    plan.add(&checks, &[DType::F32], Planar(rows, 2));
}

fn forward(probe: &Probe, &Planar(ref rows, plane): &Planar) -> Step {
    let Grouped { ref groups, temperature, .. } = *rows;
    let logits = transposed(&rows.values(probe)?, plane, groups.width());
    let x = probe.input(probe.dtype, logits.len(), |i| logits[i])?;
    let mut y = probe.output("y", probe.dtype, logits.len())?;
    probe.run(Forward { groups, temperature, plane, x: x.view(), y: y.view_mut() })?;
    y.expect_near(&planar_gsmax::forward(groups, rows.divisor(), plane, &x.values()))
}

fn backward(probe: &Probe, &Planar(ref rows, plane): &Planar) -> Step {
    let (Grouped { ref groups, temperature, .. }, width) = (rows.clone(), rows.groups.width());
    let logits = transposed(&rows.values(probe)?, plane, width);
    let exact = planar_gsmax::forward(groups, rows.divisor(), plane, &logits);
    let (y, dy) =
        (probe.input(probe.dtype, exact.len(), |i| exact[i])?, probe.random(exact.len())?);
    let mut dx = probe.output("dx", probe.dtype, exact.len())?;
    probe.run(Backward {
        groups,
        temperature,
        plane,
        y: y.view(),
        dy: dy.view(),
        dx: dx.view_mut(),
    })?;

    let (y, dy) = (y.values(), dy.values());
    let expected = planar_gsmax::backward(groups, rows.divisor(), plane, &y, &dy);
    let [y, dy] = [y, dy].map(|values| transposed(&values, width, plane));
    let terms = transposed(&backward_terms(groups, rows.divisor(), &y, &dy), plane, width);
    dx.expect_within(&expected, |i| tolerance(probe.dtype, terms[i]))
}
