//! Looks tokens up in a table.

use std::fmt;

use gsmax_core::DType::{F32, U32};
use gsmax_core::ops::Op;
use gsmax_core::ops::embedding::Forward;
use gsmax_reference::embedding;

use super::gather::ids;
use crate::plan::{FLOATS, Plan};
use crate::probe::Probe;
use crate::report::Step;

const WORDS: usize = 50;
const PLACES: usize = 7;

#[derive(Clone, Copy)]
struct Tokens {
    count: usize,
    width: usize,
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tokens of {}", self.count, self.width)
    }
}

pub(super) fn plan(plan: &mut Plan) {
    for (count, width) in [(1, 1), (70, 13), (plan.quick_or(9, 301), 384)] {
        plan.add_twice(&[(Forward::NAME, forward)], &FLOATS, Tokens { count, width });
    }
}

fn forward(probe: &Probe, &Tokens { count, width }: &Tokens) -> Step {
    let words = probe.input(F32, WORDS * width, probe.noise(1.0))?;
    let places = probe.input(F32, PLACES * width, probe.noise(1.0))?;
    let [word_ids, place_ids] = [WORDS, PLACES].map(|rows| ids(probe, count, rows));
    let held = [probe.holding(U32, &word_ids)?, probe.holding(U32, &place_ids)?];
    let mut y = probe.output("y", probe.dtype, count * width)?;
    probe.run(Forward {
        width,
        words: words.view(),
        places: places.view(),
        ids: held.each_ref().map(|ids| ids.view()),
        y: y.view_mut(),
    })?;
    y.expect_near(&embedding::forward(
        width,
        &words.values(),
        &places.values(),
        [&word_ids, &place_ids],
    ))
}
