//! Times kernels against each other.

use std::time::Duration;

use gsmax_core::{Device, Result};

use super::workload::{Call, Workload};

const ROUNDS: usize = 9;

/// Calls are timed in runs of at least this long, far above the resolution of any clock.
const SHORTEST_RUN: Duration = Duration::from_millis(1);
const MOST_CALLS: u32 = 1000;

/// A device, and what to run on it.
pub type Contender<'a> = (&'a Device, Call);

/// Each contender's median seconds per call, by the device's own clock. They take turns, so that
/// a drifting clock rate or a busy neighbour hits all alike.
pub fn median_seconds(workload: &mut Workload, contenders: &[Contender]) -> Result<Vec<f64>> {
    let mut seconds_per_call = |(device, call): Contender, calls: u32| {
        // This call warms up. On a GPU it also keeps the queue busy while the others are launched.
        call(workload, device)?;
        let run = &mut || (0..calls).try_for_each(|_| call(workload, device));
        Ok(device.backend().time(run)?.as_secs_f64() / f64::from(calls))
    };
    let mut runs = Vec::new();
    for &contender in contenders {
        let calls = (SHORTEST_RUN.as_secs_f64() / seconds_per_call(contender, 1)?).ceil() as u32;
        runs.push((contender, calls.clamp(1, MOST_CALLS), [0.0; ROUNDS]));
    }
    for round in 0..ROUNDS {
        for (contender, calls, seconds) in &mut runs {
            seconds[round] = seconds_per_call(*contender, *calls)?;
        }
    }
    let median =
        |mut seconds: [f64; ROUNDS]| *seconds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    Ok(runs.into_iter().map(|(.., seconds)| median(seconds)).collect())
}
