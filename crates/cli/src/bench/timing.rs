//! Times kernels against each other.

use std::time::Duration;

use gsmax_core::{Device, Result};

use super::workload::{Call, Workload};

const ROUNDS: usize = 9;

/// Calls are timed in runs of at least this long, far above the resolution of any clock.
const SHORTEST_RUN: Duration = Duration::from_millis(1);
const MOST_CALLS: u32 = 1000;

/// The median seconds of each call, by the device's own clock. They take turns, so that a drifting
/// clock rate or a busy neighbour hits all alike.
pub fn median_seconds<const N: usize>(
    device: &Device,
    workload: &mut Workload,
    contenders: [Call; N],
) -> Result<[f64; N]> {
    let mut seconds_per_call = |call: Call, calls: u32| {
        // This call warms up. On a GPU it also keeps the queue busy while the others are launched.
        call(workload, device)?;
        let run = &mut || (0..calls).try_for_each(|_| call(workload, device));
        Ok(device.backend().time(run)?.as_secs_f64() / f64::from(calls))
    };
    let mut runs = contenders.map(|call| (call, 0, [0.0; ROUNDS]));
    for (call, calls, _) in &mut runs {
        let wanted = (SHORTEST_RUN.as_secs_f64() / seconds_per_call(*call, 1)?).ceil() as u32;
        *calls = wanted.clamp(1, MOST_CALLS);
    }
    for round in 0..ROUNDS {
        for (call, calls, seconds) in &mut runs {
            seconds[round] = seconds_per_call(*call, *calls)?;
        }
    }
    Ok(runs.map(|(.., mut seconds)| *seconds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}
