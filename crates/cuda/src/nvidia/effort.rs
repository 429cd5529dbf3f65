//! How much tuning a convolution repays.

use std::time::Duration;

use gsmax_core::DType;

use super::cudnn::Heuristic;
use super::problem::Problem;

/// So many candidates are timed even when the budget is spent.
pub(super) const FEWEST_TRIALS: usize = 3;
/// Below so many operations in all, every engine takes about as long as its launch.
const TINY_FLOPS: f64 = 5e7;
/// Networks with convolutions of this size train for long. The size of one image tells that
/// better than the batch's does, since small networks are scored in large batches.
const LARGE_FLOPS_PER_IMAGE: f64 = 1e8;
const SECONDS_PER_FLOP: f64 = 2e-9;

/// Each convolution is tuned as if it were so many times larger. 0 is the least effort.
pub(super) fn scale() -> f64 {
    let scale = std::env::var("GSMAX_TUNING_EFFORT").ok().and_then(|text| text.trim().parse().ok());
    scale.filter(|scale: &f64| scale.is_finite()).unwrap_or(1.0)
}

#[derive(Debug)]
pub(super) struct Effort {
    /// Whether to use every heuristic, and to search on from their suggestions.
    pub is_thorough: bool,
    pub most_trials: usize,
    pub budget: Duration,
    /// How often the finalists are timed again. With 0, one rough measurement decides.
    pub rounds: usize,
}

impl Effort {
    pub fn new(problem: &Problem) -> Self {
        let flops = scale() * problem.flops_per_image();
        let budget = Duration::from_secs_f64((flops * SECONDS_PER_FLOP).clamp(0.04, 5.0));
        // Without tensor cores, f32 has only a few engines to choose from.
        let repays_search = flops >= LARGE_FLOPS_PER_IMAGE && problem.dtype != DType::F32;
        let (is_thorough, most_trials, rounds) = if repays_search {
            (true, usize::MAX, 7)
        } else if flops * problem.shape.batch as f64 >= TINY_FLOPS {
            (false, 16, 3)
        } else {
            (false, FEWEST_TRIALS, 0)
        };
        Self { is_thorough, most_trials, budget, rounds }
    }

    pub fn heuristics(&self) -> &'static [Heuristic] {
        match self.is_thorough {
            true => &[Heuristic::Quick, Heuristic::Thorough],
            false => &[Heuristic::Quick],
        }
    }
}
