//! Finds a problem's fastest engine by timing candidates on the caller's own buffers.
//!
//! The candidates are cuDNN's suggestions. For a large convolution the search then goes on from
//! the fastest of them, one knob at a time, since the suggestions are a small part of what an
//! engine can do.

mod log;
mod output;
mod timing;

use std::collections::HashSet;
use std::time::Instant;

use cudarc::cudnn::sys::cudnnBackendNumericalNote_t::*;
use gsmax_core::{DType, Error, Result};

use super::choices::Choice;
use super::cudnn::{Config, Cudnn, Engine, Graph, Heuristic, Plan};
use super::effort::{Effort, FEWEST_TRIALS};
use super::problem::{Operands, Problem};
use super::workspace;
use crate::gpu::Gpu;
use log::log;
use output::Output;
use timing::{Timer, Trial};

/// The search ends when the neighbours of so many leaders have been timed.
const LEADERS: usize = 3;

pub(super) struct Tuner<'a> {
    gpu: &'a Gpu,
    cudnn: &'a Cudnn,
    problem: Problem,
    operands: Operands<'a>,
    deterministic: bool,
    effort: Effort,
    timer: Timer<'a>,
    seen: HashSet<Engine>,
    /// The fastest first.
    trials: Vec<Trial>,
}

impl<'a> Tuner<'a> {
    pub fn new(
        gpu: &'a Gpu,
        cudnn: &'a Cudnn,
        problem: Problem,
        operands: Operands<'a>,
        deterministic: bool,
    ) -> Self {
        let effort = Effort::new(&problem);
        let timer = Timer::new(gpu, cudnn, operands, effort.rounds);
        let (seen, trials) = Default::default();
        Self { gpu, cudnn, problem, operands, deterministic, effort, timer, seen, trials }
    }

    /// The plan of an earlier choice, if cuDNN and our own rules still accept it.
    pub fn rebuild(&self, choice: &Choice) -> Option<Plan> {
        let plan = Graph::new(self.cudnn, &self.problem)
            .and_then(|graph| graph.configure(&choice.engine))
            .and_then(|config| self.plan(&config));
        match &plan {
            Ok(_) => log!("{}: reused {}", self.problem, choice.engine),
            Err(error) => log!("{}: cannot reuse {}: {error}", self.problem, choice.engine),
        }
        plan.ok()
    }

    /// The fastest plan, if there is any. This overwrites the pass's output.
    pub fn tune(mut self) -> Result<Option<(Plan, Choice)>> {
        log!("{}: {:?}", self.problem, self.effort);
        let start = Instant::now();
        let suggestions = self.suggestions(self.effort.heuristics());
        let (likely, unlikely): (Vec<_>, Vec<_>) =
            suggestions.into_iter().partition(|config| self.is_worth_timing(config));
        let deadline = Instant::now() + self.effort.budget;
        self.try_suggestions(likely, deadline)?;
        if self.trials.is_empty() {
            let fallbacks = self.suggestions(&[Heuristic::Fallback]);
            self.try_suggestions(unlikely.into_iter().chain(fallbacks), deadline)?;
        }
        if self.effort.is_thorough {
            self.explore(deadline)?;
        }
        let tried = self.trials.len();
        let Some(Trial { config, plan, time, .. }) = self.winner()? else {
            log!("{}: no engine", self.problem);
            return Ok(None);
        };
        log!("{}: chose {config}: {time:.1?}, of {tried} in {:.1?}", self.problem, start.elapsed());
        let choice = Choice {
            engine: config.engine,
            workspace_bytes: plan.workspace_bytes,
            microseconds: time.as_nanos() as f64 / 1e3,
        };
        Ok(Some((plan, choice)))
    }

    /// Every list's best suggestion, then every list's second best, and so on.
    fn suggestions(&self, heuristics: &[Heuristic]) -> Vec<Config> {
        let mut ranked = Vec::new();
        for &heuristic in heuristics {
            let graph = Graph::new(self.cudnn, &self.problem);
            match graph.and_then(|graph| graph.suggestions(heuristic)) {
                Ok(configs) => {
                    log!("  {heuristic:?}: {} suggestions", configs.len());
                    ranked.extend(configs.into_iter().enumerate());
                }
                Err(error) => log!("  {heuristic:?}: {error}"),
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, config)| config).collect()
    }

    /// Compiling takes seconds, which only a large convolution repays. So can one run of a large
    /// convolution without tensor cores.
    fn is_worth_timing(&self, config: &Config) -> bool {
        match self.effort.is_thorough {
            true => config.has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE),
            false => !config.compiles_at_run_time,
        }
    }

    fn try_suggestions(
        &mut self,
        configs: impl IntoIterator<Item = Config>,
        deadline: Instant,
    ) -> Result<()> {
        for config in configs {
            let count = self.trials.len();
            if count >= self.effort.most_trials
                || (count >= FEWEST_TRIALS && Instant::now() > deadline)
            {
                break;
            }
            if self.seen.insert(config.engine.clone()) {
                self.try_config(config, true)?;
            }
        }
        Ok(())
    }

    /// Tries the neighbours of whichever candidates lead, until none of them has a faster one.
    fn explore(&mut self, deadline: Instant) -> Result<()> {
        while let Some(leader) = self.trials.iter_mut().take(LEADERS).find(|t| !t.neighbours_tried)
        {
            leader.neighbours_tried = true;
            let neighbours = leader.config.neighbours().unwrap_or_default();
            log!("  around {}", leader.config);
            let graph = Graph::new(self.cudnn, &self.problem)?;
            for engine in neighbours {
                if Instant::now() > deadline {
                    return Ok(());
                }
                // cuDNN has no kernel for most settings, and says so here.
                if self.seen.insert(engine.clone())
                    && let Ok(config) = graph.configure(&engine)
                {
                    self.try_config(config, false)?;
                }
            }
        }
        Ok(())
    }

    /// A candidate that fails is passed over, unless it took the GPU down with it.
    fn try_config(&mut self, config: Config, is_suggested: bool) -> Result<()> {
        let best = self.trials.first().map(|trial| trial.time);
        let timed =
            self.plan(&config).and_then(|plan| Ok((self.timer.first_time(&plan, best)?, plan)));
        match timed {
            Ok((time, plan)) => {
                log!("  {config} workspace={}: {time:.1?}", plan.workspace_bytes);
                let place = self.trials.partition_point(|trial| trial.time <= time);
                let trial = Trial { config, plan, time, is_suggested, neighbours_tried: false };
                self.trials.insert(place, trial);
                Ok(())
            }
            Err(error) => {
                log!("  {config}: {error}");
                self.gpu.synchronize()
            }
        }
    }

    /// Plans an engine, if it keeps our promises of determinism, precision and memory.
    fn plan(&self, config: &Config) -> Result<Plan> {
        let is_f32 = self.problem.dtype == DType::F32;
        let objections = [
            (self.deterministic, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC),
            // Tensor cores round f32 to TF32.
            (is_f32, CUDNN_NUMERICAL_NOTE_TENSOR_CORE),
            (true, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS),
            (true, CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION),
            // The transforms cost a digit or two.
            (true, CUDNN_NUMERICAL_NOTE_FFT),
            (true, CUDNN_NUMERICAL_NOTE_WINOGRAD),
        ];
        let refuse = |reason| Err(Error::Unsupported(format!("refused for {reason}")));
        if let Some((_, note)) = objections.iter().find(|&&(holds, note)| holds && config.has(note))
        {
            return refuse(format!("{note:?}"));
        }
        let plan = Plan::new(self.cudnn, config)?;
        // Without room for f32 sums, the slices of a split sum are added up in the 16-bit output. cuDNN 9.14
        // has no note for that.
        let f32_bytes = 2 * self.operands.written_by(self.problem.pass).bytes();
        match plan.workspace_bytes {
            bytes if config.splits_sums() && !is_f32 && bytes < f32_bytes => {
                refuse("sums in 16 bits".into())
            }
            0..=workspace::LIMIT => Ok(plan),
            bytes => refuse(format!("a workspace of {bytes} bytes")),
        }
    }

    /// The fastest trial. Skipping work is a way to be fast, so one that cuDNN did not suggest
    /// must also give the result of one that it did.
    fn winner(&mut self) -> Result<Option<Trial>> {
        let mut trials = std::mem::take(&mut self.trials);
        self.timer.rerank(&mut trials)?;
        let Some(mut winner) = trials.iter().position(|trial| trial.is_suggested) else {
            return Ok(None);
        };
        if winner > 0 {
            let expected = self.output(&trials[winner].plan)?;
            for (rank, trial) in trials[..winner].iter().enumerate().take(LEADERS) {
                if self.output(&trial.plan)?.agrees_with(&expected) {
                    winner = rank;
                    break;
                }
                log!("  {}: refused for a different result", trial.config);
            }
        }
        Ok(Some(trials.swap_remove(winner)))
    }

    fn output(&mut self, plan: &Plan) -> Result<Output> {
        Output::of(self.gpu, self.operands.written_by(self.problem.pass), || self.timer.run(plan))
    }
}
