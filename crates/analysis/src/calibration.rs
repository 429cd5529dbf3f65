//! Turns a group's log-odds into a ground probability that can be taken at its word.

use gsmax_core::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Logits, require};

const MAX_ROUNDS: usize = 100;
/// Sums are made in blocks of a fixed size, so that they do not depend on the number of threads.
const BLOCK: usize = 4096;

/// The chance that an item is of a class is `sigmoid(scale * log_odds + offset)`.
///
/// Cross-entropy ignores a shift that all the classes share, so training leaves the raw ground
/// probability arbitrary.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// Multiplies the log-odds.
    pub scale: f64,
    /// Is then added.
    pub offset: f64,
}

impl Calibration {
    /// Platt scaling: a logistic regression, over every pair of an item and a class, of whether
    /// that is the item's coarse label. The targets are smoothed by one imagined item of each
    /// kind, so the fit is finite even when the classes are told apart without fail.
    pub fn fit(logits: &Logits, labels: &[u32]) -> Result<Self> {
        logits.check(labels)?;
        require!(!labels.is_empty(), "there are no items to calibrate on");
        let (log_odds, classes) = (logits.log_odds(), logits.groups().count());
        let (all, own) = (log_odds.len() as f64, labels.len() as f64);
        let (high, low) = ((own + 1.0) / (own + 2.0), 1.0 / (all - own + 2.0));

        // Standardised inputs keep Newton's method well conditioned for logits of any size.
        let mean = log_odds.iter().sum::<f64>() / all;
        let deviation = (log_odds.iter().map(|a| (a - mean).powi(2)).sum::<f64>() / all).sqrt();
        let unit = if deviation > 1e-9 * mean.abs() { deviation.recip() } else { 0.0 };
        let point = |(at, a): (usize, &f64)| Point {
            input: (a - mean) * unit,
            target: if labels[at / classes] as usize == at % classes { high } else { low },
        };
        let [slope, offset] = regress(&log_odds.iter().enumerate().map(point).collect::<Vec<_>>());
        Ok(Self { scale: slope * unit, offset: offset - slope * unit * mean })
    }

    /// For where there are no other classes to learn from: the median item gets a ground
    /// probability of 2%, and one that lies four deviations below it gets 50%.
    pub fn of_outliers(logits: &Logits, labels: &[u32]) -> Result<Self> {
        let mut own: Vec<_> = logits.read(labels)?.iter().map(|it| it.log_odds).collect();
        own.sort_by(f64::total_cmp);
        // A normal distribution has a sixth of its mass one deviation below its median.
        let (median, deviation) = (own[own.len() / 2], own[own.len() / 2] - own[own.len() / 6]);
        let scale = deviation.max(1e-6).recip();
        Ok(Self { scale, offset: 4.0 - scale * median })
    }

    /// The chance that an item is none of the sub-classes of a group with these log-odds.
    pub fn ground(&self, log_odds: f64) -> f64 {
        1.0 / (1.0 + (self.scale * log_odds + self.offset).exp())
    }
}

struct Point {
    input: f64,
    target: f64,
}

/// The slope and offset of least cross-entropy, by Newton's method with halved steps.
fn regress(points: &[Point]) -> [f64; 2] {
    let mut line = [0.0; 2];
    let mut here = survey(points, line);
    for _ in 0..MAX_ROUNDS {
        let [loss, by_slope, by_offset, slope_slope, slope_offset, offset_offset] = here;
        // The ridge matters only when the inputs are all alike.
        let (slope_slope, offset_offset) = (slope_slope + 1e-12, offset_offset + 1e-12);
        let determinant = slope_slope * offset_offset - slope_offset * slope_offset;
        let step = [
            (offset_offset * by_slope - slope_offset * by_offset) / determinant,
            (slope_slope * by_offset - slope_offset * by_slope) / determinant,
        ];
        if step[0] * by_slope + step[1] * by_offset < 1e-14 {
            break;
        }
        let lines =
            (0..40).map(|halvings| [0, 1].map(|i| line[i] - step[i] * 0.5f64.powi(halvings)));
        match lines.map(|line| (line, survey(points, line))).find(|(_, there)| there[0] < loss) {
            Some(better) => (line, here) = better,
            None => break,
        }
    }
    line
}

/// The mean cross-entropy of a line, its two first derivatives and its three second ones.
fn survey(points: &[Point], [slope, offset]: [f64; 2]) -> [f64; 6] {
    let terms = |&Point { input, target }: &Point| {
        let logit = slope * input + offset;
        let tail = (-logit.abs()).exp();
        let chance = if logit > 0.0 { 1.0 } else { tail } / (1.0 + tail);
        let (error, curve) = (chance - target, tail / (1.0 + tail).powi(2));
        let loss = logit.max(0.0) + tail.ln_1p() - target * logit;
        [loss, error * input, error, curve * input * input, curve * input, curve]
    };
    let add = |a: [f64; 6], b: [f64; 6]| std::array::from_fn(|at| a[at] + b[at]);
    let sum_block = |block: &[Point]| block.iter().map(terms).fold([0.0; 6], add);
    let blocks: Vec<_> = points.par_chunks(BLOCK).map(sum_block).collect();
    blocks.into_iter().fold([0.0; 6], add).map(|sum| sum / points.len() as f64)
}
