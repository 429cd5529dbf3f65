//! `gsmax check`: every kernel of a device against the `f64` reference.

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use gsmax_check::{Outcome, Report, Suite, Verdict};
use indicatif::ProgressBar;
use serde::Serialize;

use crate::globals::Globals;
use crate::{output, variants};

/// How many failures of one op are printed as text.
const FAILURES_SHOWN: usize = 5;

#[derive(Args)]
pub struct Check {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// How much to check
    #[arg(long, value_enum, default_value = "standard")]
    effort: Effort,

    /// Only the ops whose names start with this; may be repeated
    #[arg(long = "op", value_name = "NAME", value_parser = known_op)]
    ops: Vec<String>,

    /// Also the kernels that this device does not use by default
    #[arg(long)]
    variants: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Effort {
    /// Small tensors, for use under a sanitizer
    Quick,
    /// Every op and dtype on thousands of shapes
    Standard,
    /// Adds real networks' layers and, on a GPU with 26 GB free, more than 2^31 elements
    Full,
}

fn known_op(name: &str) -> Result<String, String> {
    variants::op_prefix(name, &Suite::new(gsmax_check::Effort::Quick).ops())
}

impl Check {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let variants = variants::of(globals, self.variants)?;
        let mut ops = Vec::new();
        for variant in &variants {
            let suite = self.suite().only(&[variant.ops]).seed(globals.seed.unwrap_or(0));
            let bar = ProgressBar::new(suite.case_count() as u64);
            let report = suite.run_watched(&variant.device, || bar.inc(1));
            bar.finish_and_clear();
            ops.extend(suite.ops().into_iter().map(|op| Counts::new(variant.name, op, &report)));
        }
        let total = |count: fn(&Counts) -> usize| ops.iter().map(count).sum();
        let summary = Summary {
            device: variants[0].device.name(),
            passed: total(|op| op.passed),
            failed: total(|op| op.failures.len()),
            skipped: total(|op| op.skips.len()),
            ops,
        };
        match self.json {
            true => output::print(serde_json::to_string_pretty(&summary)?)?,
            false => summary.print()?,
        }
        let Summary { device, passed, failed, .. } = summary;
        ensure!(failed == 0, "{failed} cases failed on {device}");
        ensure!(passed > 0, "no case could run on {device}");
        Ok(())
    }

    fn suite(&self) -> Suite {
        let suite = Suite::new(match self.effort {
            Effort::Quick => gsmax_check::Effort::Quick,
            Effort::Standard => gsmax_check::Effort::Standard,
            Effort::Full => gsmax_check::Effort::Full,
        });
        if self.ops.is_empty() { suite } else { suite.only(&self.ops) }
    }
}

#[derive(Serialize)]
struct Summary {
    device: String,
    passed: usize,
    failed: usize,
    skipped: usize,
    ops: Vec<Counts>,
}

impl Summary {
    fn print(&self) -> Result<()> {
        let Self { device, passed, failed, skipped, ops } = self;
        output::print(format_args!(
            "{device}\n{:<25} {:<12} passed failed skipped  worst error / tolerance",
            "op", "variant"
        ))?;
        for Counts { op, variant, passed, worst, failures, skips } in ops {
            let (failed, skipped) = (failures.len(), skips.len());
            output::print(format_args!(
                "{op:<25} {variant:<12} {passed:>6} {failed:>6} {skipped:>7}  {worst:.2}"
            ))?;
            for (word, remarks, shown) in
                [("FAILED", failures, FAILURES_SHOWN), ("skipped", skips, 1)]
            {
                for Remark { dtype, case, reason } in remarks.iter().take(shown) {
                    output::print(format_args!("  {word}: {dtype}, {case}: {reason}"))?;
                }
            }
        }
        output::print(format_args!("{passed} passed, {failed} failed, {skipped} skipped"))
    }
}

/// What became of one op's cases.
#[derive(Serialize)]
struct Counts {
    op: &'static str,
    variant: &'static str,
    passed: usize,
    /// The largest error of a case that passed, as a fraction of its tolerance.
    worst: f64,
    failures: Vec<Remark>,
    skips: Vec<Remark>,
}

#[derive(Serialize)]
struct Remark {
    dtype: &'static str,
    case: String,
    reason: String,
}

impl Counts {
    fn new(variant: &'static str, op: &'static str, report: &Report) -> Self {
        let mut counts =
            Self { op, variant, passed: 0, worst: 0.0, failures: vec![], skips: vec![] };
        let outcomes = report.outcomes().iter().filter(|outcome| outcome.op == op);
        for Outcome { dtype, case, verdict, worst, .. } in outcomes {
            let remark = |reason: &str| Remark {
                dtype: dtype.name(),
                case: case.clone(),
                reason: reason.into(),
            };
            match verdict {
                Verdict::Passed => {
                    counts.passed += 1;
                    counts.worst = counts.worst.max(*worst);
                }
                Verdict::Failed(reason) => counts.failures.push(remark(reason)),
                Verdict::Skipped(reason) => counts.skips.push(remark(reason)),
            }
        }
        counts
    }
}
