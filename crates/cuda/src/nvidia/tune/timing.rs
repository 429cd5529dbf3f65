//! Measuring candidates, with as much care as their chances deserve.

use std::time::Duration;

use gsmax_core::Result;

use super::log::log;
use crate::gpu::Gpu;
use crate::nvidia::cudnn::{Config, Cudnn, Plan};
use crate::nvidia::problem::Operands;
use crate::nvidia::workspace::Workspace;

/// Runs in one careful measurement.
const BURST: u32 = 4;
/// What launching may add to the time of a lone run.
const HOST_DELAY: Duration = Duration::from_micros(100);
/// One run of this length is measurement enough.
const LONG: Duration = Duration::from_millis(2);
const MOST_FINALISTS: usize = 6;
/// How many times slower than the leader a finalist may seem.
const FINALIST_MARGIN: f64 = 1.15;

/// A candidate that ran.
pub(super) struct Trial {
    pub config: Config,
    pub plan: Plan,
    pub time: Duration,
    pub is_suggested: bool,
    pub neighbours_tried: bool,
}

/// Runs one problem's plans on its operands.
pub(super) struct Timer<'a> {
    gpu: &'a Gpu,
    cudnn: &'a Cudnn,
    operands: Operands<'a>,
    /// How often the finalists are timed again.
    rounds: usize,
    /// Apart from the shared one, so that the losers' needs are not kept.
    workspace: Workspace,
}

impl<'a> Timer<'a> {
    pub fn new(gpu: &'a Gpu, cudnn: &'a Cudnn, operands: Operands<'a>, rounds: usize) -> Self {
        Self { gpu, cudnn, operands, rounds, workspace: Workspace::default() }
    }

    pub fn run(&mut self, plan: &Plan) -> Result<()> {
        plan.run(self.gpu, self.cudnn, &mut self.workspace, self.operands)
    }

    /// A first measurement, which is rough for a candidate that is plainly slower than the `best`.
    pub fn first_time(&mut self, plan: &Plan, best: Option<Duration>) -> Result<Duration> {
        // The first run loads the kernels.
        self.run(plan)?;
        let rough = self.gpu.time(&mut || self.run(plan))?;
        let is_slow = best.is_some_and(|best| rough > 2 * best + HOST_DELAY);
        if is_slow || self.is_final(rough) { Ok(rough) } else { self.time(plan) }
    }

    /// Times the leaders again, in turns, because the fastest of many is partly lucky.
    pub fn rerank(&mut self, trials: &mut [Trial]) -> Result<()> {
        let best = trials.first().map_or(Duration::ZERO, |trial| trial.time);
        let count = trials.partition_point(|trial| trial.time <= best.mul_f64(FINALIST_MARGIN));
        let finalists = &mut trials[..count.min(MOST_FINALISTS)];
        if finalists.len() < 2 || self.is_final(best) {
            return Ok(());
        }
        let mut samples = vec![Vec::new(); finalists.len()];
        for _ in 0..self.rounds {
            for (trial, samples) in finalists.iter().zip(&mut samples) {
                samples.push(self.time(&trial.plan)?);
            }
        }
        for (trial, mut samples) in finalists.iter_mut().zip(samples) {
            samples.sort();
            trial.time = samples[samples.len() / 2];
            log!("  finalist {}: {:.1?}", trial.config, trial.time);
        }
        finalists.sort_by_key(|trial| trial.time);
        Ok(())
    }

    fn is_final(&self, time: Duration) -> bool {
        self.rounds == 0 || time >= LONG
    }

    /// Times a plan the way training runs it, in a graph. A small convolution takes the host
    /// longer to launch than the GPU to run.
    fn time(&mut self, plan: &Plan) -> Result<Duration> {
        let gpu = self.gpu;
        let mut burst = || (0..BURST).try_for_each(|_| self.run(plan));
        let Some(recording) = gpu.record(&mut burst)? else {
            return Ok(gpu.time(&mut burst)? / BURST);
        };
        // SAFETY: the operands and the workspace outlive the recording, which holds the rest.
        let mut replay = || unsafe { recording.replay() };
        // This uploads the graph, and keeps the GPU busy while the next is launched.
        replay()?;
        Ok(gpu.time(&mut replay)? / BURST)
    }
}
