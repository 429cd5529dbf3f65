//! Chooses cases and runs them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gsmax_core::Device;
use rayon::prelude::*;

use crate::plan::{Case, Effort, Plan};
use crate::probe::{Probe, hash};
use crate::report::{Outcome, Report, Verdict};

/// How many cases run between two trims of the device's memory.
const BATCH: usize = 256;

/// A list of cases, each of which runs one op once.
pub struct Suite {
    cases: Vec<Case>,
    seed: u64,
}

impl Suite {
    /// Every op in every dtype.
    pub fn new(effort: Effort) -> Self {
        let mut plan = Plan::new(effort);
        crate::ops::plan(&mut plan);
        Self { cases: plan.into_cases(), seed: 0 }
    }

    /// Keeps the ops whose names start with one of `names`: `conv` keeps all three convolutions.
    #[must_use]
    pub fn only(mut self, names: &[impl AsRef<str>]) -> Self {
        self.cases.retain(|case| names.iter().any(|name| case.op.starts_with(name.as_ref())));
        self
    }

    /// Keeps the op of this very name.
    #[must_use]
    pub fn of_op(mut self, name: &str) -> Self {
        self.cases.retain(|case| case.op == name);
        self
    }

    /// Draws other data for the same cases.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The names of the ops that have cases, sorted.
    pub fn ops(&self) -> Vec<&'static str> {
        let mut ops: Vec<_> = self.cases.iter().map(|case| case.op).collect();
        ops.sort_unstable();
        ops.dedup();
        ops
    }

    /// How many cases there are.
    pub fn case_count(&self) -> usize {
        self.cases.len()
    }

    /// Runs every case on the current rayon pool, whatever becomes of the others.
    pub fn run(&self, device: &Device) -> Report {
        self.run_watched(device, || {})
    }

    /// As [`run`](Self::run), and calls `on_case` as each case ends.
    pub fn run_watched(&self, device: &Device, on_case: impl Fn() + Sync) -> Report {
        let run_batch = |batch: &[Case]| {
            let outcomes = batch.par_iter().map(|case| self.run_case(case, device));
            let outcomes: Vec<_> = outcomes.inspect(|_| on_case()).collect();
            // Cases differ in size, so the pool would only pile their buffers up.
            device.trim();
            outcomes
        };
        let runs = self.cases.chunk_by(|a, b| !a.runs_alone && !b.runs_alone);
        runs.flat_map(|run| run.chunks(BATCH)).flat_map(run_batch).collect()
    }

    fn run_case(&self, case: &Case, device: &Device) -> Outcome {
        // A case gets the same data whichever others are chosen.
        let probe = Probe::new(device, case.dtype, case.offsets, hash((self.seed, &case.label)));
        let result = catch_unwind(AssertUnwindSafe(|| (case.body)(&probe)));
        let (verdict, digest) = match result {
            Ok(result) => (result.err().unwrap_or(Verdict::Passed), probe.digest()),
            Err(_) => (Verdict::Failed("it panicked".into()), 0),
        };
        let worst = probe.worst();
        Outcome { op: case.op, dtype: case.dtype, case: case.label.clone(), verdict, worst, digest }
    }
}
