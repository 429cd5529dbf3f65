//! Every op under criterion, which keeps baselines between changes.
//!
//! `cargo bench -- cpu/gsmax_forward/f32` picks some by name. `GSMAX_BENCH_OP`, `GSMAX_BENCH_SHAPE`
//! and `GSMAX_BENCH_GROUP` take what `--op`, `--shape` and `--group` of `gsmax bench` do.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use criterion::{Criterion, SamplingMode, Throughput};
use gsmax_bench::{Case, Request};
use gsmax_core::Device;

fn main() -> Result<()> {
    let criterion = &mut Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let request = &request()?;
    on_device(criterion, request, &gsmax_cpu::device())?;
    if gsmax_cuda::is_present() {
        on_device(criterion, request, &gsmax_cuda::device(0)?)?;
    } else {
        eprintln!("There is no GPU, so its benchmarks are skipped.");
    }
    criterion.final_summary();
    Ok(())
}

fn request() -> Result<Request> {
    let mut request = Request::default();
    request.ops.extend(env::var("GSMAX_BENCH_OP"));
    if let Ok(shape) = env::var("GSMAX_BENCH_SHAPE") {
        let numbers = shape.split(',').map(|number| number.trim().parse());
        request.shape =
            numbers.collect::<Result<_, _>>().context("GSMAX_BENCH_SHAPE is not like 128,100")?;
    }
    if let Ok(group) = env::var("GSMAX_BENCH_GROUP") {
        request.groups.push(group.parse().map_err(|cause| anyhow!("GSMAX_BENCH_GROUP: {cause}"))?);
    }
    Ok(request)
}

fn on_device(criterion: &mut Criterion, request: &Request, device: &Device) -> Result<()> {
    let mut benches = criterion.benchmark_group(device.location().to_string());
    benches.sampling_mode(SamplingMode::Flat);
    for case in request.cases(device)? {
        // Criterion wants the throughput before it says whether its filter takes the case.
        let work = case.work(device)?;
        benches.throughput(match work.operations {
            0 => Throughput::BytesDecimal(work.bytes as u64),
            operations => Throughput::Elements(operations as u64),
        });
        let mut workload = None;
        benches.bench_function(name(&case, request), |bencher| {
            let workload =
                workload.get_or_insert_with(|| case.workload(device).expect("the tensors fit"));
            bencher.iter_custom(|calls| {
                let run = &mut || (0..calls).try_for_each(|_| workload.run(device));
                device.backend().time(run).expect("the kernel runs")
            });
        });
        if workload.take().is_some() {
            device.trim();
        }
    }
    Ok(())
}

/// A shape of the user's has a baseline of its own.
fn name(case: &Case, request: &Request) -> String {
    if request.shape.is_empty() { case.to_string() } else { format!("{case}/{:?}", case.shape) }
}
