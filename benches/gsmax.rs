//! The kernels of `gsmax bench` under criterion, which keeps baselines between changes.
//!
//! `cargo bench -- cpu/gsmax_forward/f32` picks some by name.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use gsmax_cli::inference::{self, Inference};
use gsmax_cli::workload::{self, Group, Kernel, Workload, usual_megabytes};
use gsmax_core::{DType, Device, Result};

fn main() {
    let criterion = &mut Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    on_device(criterion, &gsmax_cpu::device()).expect("the CPU has room for the tensors");
    if gsmax_cuda::is_present() {
        let gpu = gsmax_cuda::device(0).expect("the GPU opens");
        on_device(criterion, &gpu).expect("the GPU has room for the tensors");
    } else {
        eprintln!("There is no GPU, so its benchmarks are skipped.");
    }
    criterion.final_summary();
}

fn on_device(criterion: &mut Criterion, device: &Device) -> Result<()> {
    let mut benches = criterion.benchmark_group(device.location().to_string());
    benches.sampling_mode(SamplingMode::Flat);
    let mut bench = |name: String, mut workload: Workload, call: workload::Call| {
        benches.throughput(Throughput::BytesDecimal(workload.bytes() as u64));
        benches.bench_function(name, |bencher| {
            bencher.iter_custom(|calls| {
                let run = &mut || (0..calls).try_for_each(|_| call(&mut workload, device));
                device.backend().time(run).expect("the kernel runs")
            });
        });
    };
    let bytes = usual_megabytes(device) << 20;
    let workload = |kernel, dtype, group| Workload::new(device, kernel, dtype, group, bytes);
    bench(
        "copy".into(),
        workload(Kernel::GsmaxForward, DType::F32, Group::Size(1))?,
        Workload::copy,
    );
    for kernel in Kernel::ALL {
        for dtype in [DType::F32, DType::F16, DType::BF16] {
            for group in Group::USUAL {
                let name = format!("{}/{dtype}/{group}", kernel.name());
                bench(name, workload(kernel, dtype, group)?, Workload::run);
            }
        }
    }
    for Inference { name, operations, bytes, mut run } in inference::all(device)? {
        benches.throughput(match operations {
            0 => Throughput::BytesDecimal(bytes as u64),
            _ => Throughput::Elements(operations as u64),
        });
        benches.bench_function(name, |bencher| {
            bencher.iter_custom(|calls| {
                let run = &mut || (0..calls).try_for_each(|_| run(device));
                device.backend().time(run).expect("the kernel runs")
            });
        });
    }
    Ok(())
}
