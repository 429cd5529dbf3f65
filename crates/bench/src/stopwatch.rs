//! Times a workload beside the fastest that it could be.

use std::collections::HashMap;
use std::time::Duration;

use gsmax_core::backend::Factors;
use gsmax_core::{DType, Device, Result};

use crate::request::Request;
use crate::workload::Workload;

const ROUNDS: usize = 9;

/// Calls are timed in runs of at least this long, far above the resolution of any clock.
const SHORTEST_RUN: Duration = Duration::from_millis(1);
const MOST_CALLS: u32 = 1000;

/// What bounds an op's speed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// A plain copy of as many bytes.
    Bandwidth,
    /// The device's most multiplications and additions.
    Arithmetic,
}

/// How fast a workload ran.
#[derive(Debug, Clone, Copy)]
pub struct Speed {
    /// The median time of a call.
    pub seconds: f64,
    /// Half the gap between the quartiles of the rounds, as a fraction of the median.
    pub spread: f64,
    /// The time of a copy of as many bytes, over its own.
    pub fraction_of_copy: f64,
    /// Whichever would take longer.
    pub limit: Limit,
    /// The time of that limit, over its own.
    pub fraction_of_limit: f64,
}

/// Times work by one device's own clock.
pub struct Stopwatch<'a> {
    device: &'a Device,
    fastest_products: HashMap<DType, f64>,
}

impl<'a> Stopwatch<'a> {
    /// One that has measured nothing yet.
    pub fn new(device: &'a Device) -> Self {
        Self { device, fastest_products: HashMap::new() }
    }

    /// The workload takes turns with a copy, so that a drifting clock or a busy neighbour hits both.
    pub fn time(&mut self, workload: &mut Workload) -> Result<Speed> {
        let arithmetic = match workload.work.operations {
            0 => 0.0,
            operations => operations as f64 / self.peak(workload.factors)?,
        };
        // An odd length could put the copy on a slow path, so it has whole cache lines.
        let len = (workload.work.bytes / 8).next_multiple_of(64).max(64);
        let copy = &mut self.plain("copy", DType::F32, vec![len])?;
        let [[_, copy, _], [low, seconds, high]] = self.quartiles([copy, workload])?;
        Ok(Speed {
            seconds,
            spread: (high - low) / 2.0 / seconds,
            fraction_of_copy: copy / seconds,
            limit: if arithmetic > copy { Limit::Arithmetic } else { Limit::Bandwidth },
            fraction_of_limit: arithmetic.max(copy) / seconds,
        })
    }

    /// Operations in a second.
    fn peak(&mut self, factors: Factors) -> Result<f64> {
        if let Some(peak) = self.device.backend().peak_operations(factors) {
            return Ok(peak);
        }
        let (Factors::Floats(dtype) | Factors::Rounded(dtype, _) | Factors::Convolution(dtype, _)) =
            factors;
        if !self.fastest_products.contains_key(&dtype) {
            self.fastest_products.insert(dtype, self.fastest_product(dtype)?);
        }
        Ok(self.fastest_products[&dtype])
    }

    /// Square matrix products grow until one is long enough to fill the device.
    fn fastest_product(&self, dtype: DType) -> Result<f64> {
        let mut peak = 0f64;
        for side in [64, 256, 1024, 4096, 8192] {
            let product =
                &mut self.plain("conv_forward", dtype, vec![side, 1, 1, side, side, 1])?;
            let [[_, seconds, _]] = self.quartiles([product])?;
            peak = peak.max(product.work.operations as f64 / seconds);
            if seconds > SHORTEST_RUN.as_secs_f64() {
                break;
            }
        }
        Ok(peak)
    }

    fn plain(&self, op: &str, dtype: DType, shape: Vec<usize>) -> Result<Workload> {
        let request =
            Request { ops: vec![op.into()], shape, dtypes: vec![dtype], ..Request::default() };
        request.cases(self.device)?[0].workload(self.device)
    }

    fn quartiles<const N: usize>(&self, workloads: [&mut Workload; N]) -> Result<[[f64; 3]; N]> {
        let mut runs = workloads.map(|workload| (workload, 0, [0.0; ROUNDS]));
        for (workload, calls, _) in &mut runs {
            let wanted = SHORTEST_RUN.as_secs_f64() / self.seconds_per_call(workload, 1)?;
            *calls = (wanted.ceil() as u32).clamp(1, MOST_CALLS);
        }
        for round in 0..ROUNDS {
            for (workload, calls, seconds) in &mut runs {
                seconds[round] = self.seconds_per_call(workload, *calls)?;
            }
        }
        Ok(runs.map(|(.., mut seconds)| {
            seconds.sort_by(f64::total_cmp);
            [1, 2, 3].map(|quarter| seconds[quarter * (ROUNDS - 1) / 4])
        }))
    }

    fn seconds_per_call(&self, workload: &mut Workload, calls: u32) -> Result<f64> {
        // This call warms up. On a GPU it also keeps the queue busy while the others are launched.
        workload.run(self.device)?;
        let run = &mut || (0..calls).try_for_each(|_| workload.run(self.device));
        Ok(self.device.backend().time(run)?.as_secs_f64() / f64::from(calls))
    }
}
