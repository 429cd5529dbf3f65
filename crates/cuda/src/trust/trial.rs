//! Runs one op's quick cases against the reference.

use std::{panic, thread};

use gsmax_check::{Effort, Report, Suite};
use gsmax_core::{Device, Error, Result};
use rayon::ThreadPoolBuilder;

use super::verdicts::Verdict;
use crate::backend::Cuda;
use crate::options::Options;

/// Opens the GPU of an ordinal.
pub type Open = fn(Options, usize) -> Result<Device>;

/// More threads would only wait for the one stream.
const MOST_THREADS: usize = 8;

/// Tries the kernels of `cuda` on a stream of their own, which leaves the caller's memory alone.
pub fn run(open: Open, cuda: &Cuda, op: &str) -> Result<Verdict> {
    let device = open(cuda.options.clone().untried(), cuda.gpu.ordinal())?;
    let report = apart(|| Suite::new(Effort::Quick).of_op(op).run(&device))?;
    if let Some(failure) = report.failed().next() {
        return Ok(Verdict::Failed(failure.to_string()));
    }
    // A card that is too full for a case has proven nothing, and may do better next time.
    match report.skipped().next() {
        Some(skipped) => {
            Err(Error::Device(format!("cannot try a kernel before its use: {skipped}")))
        }
        None if report.is_clean() => Ok(Verdict::Passed),
        None => Err(Error::Unsupported(format!("the op {op} has no cases to try it on"))),
    }
}

/// The caller holds locks, so it must not take up other jobs of its rayon pool while it waits.
fn apart(work: impl FnOnce() -> Report + Send) -> Result<Report> {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| Error::Device(format!("cannot start threads: {error}")))?;
    let report = thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    Ok(report.unwrap_or_else(|cause| panic::resume_unwind(cause)))
}
