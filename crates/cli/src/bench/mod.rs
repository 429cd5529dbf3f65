//! `gsmax bench`: the speed of the kernels beside a plain copy, of training steps, and of encoders.

mod encoders;
pub mod inference;
mod results;
mod timing;
pub mod workload;

use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use gsmax_core::{DType, Device, Location};
use gsmax_encode::Precision;
use indicatif::ProgressBar;

use self::encoders::EncoderSpeeds;
use self::results::{KernelSpeed, Results, TrainingSpeed};
use self::timing::median_seconds;
use self::workload::{Group, Kernel, Workload, usual_megabytes};
use crate::globals::Globals;
use crate::output;
use crate::variants::{self, Variant};

const FLOATS: [DType; 3] = [DType::F32, DType::F16, DType::BF16];
const LARGEST_GROUP: usize = 1 << 20;
const TRAINING_TIME: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Bench {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Time only the kernels, only training, or the encoders, which are otherwise left out
    #[arg(long, value_enum, value_name = "PART")]
    only: Option<Part>,

    /// The size of each tensor, in MiB [default: 1024 on a GPU, 64 on the CPU]
    #[arg(long, value_name = "N", value_parser = up_to(1 << 16))]
    megabytes: Option<usize>,

    /// The kernels whose names start with this: gsmax, log_odds or group_max; may be repeated
    #[arg(long = "op", value_name = "NAME", default_value = "gsmax", value_parser = known_op)]
    ops: Vec<String>,

    /// The kernels' dtype: f32, f16 or bf16; may be repeated
    #[arg(long = "dtype", value_name = "DTYPE", default_values_t = FLOATS, value_parser = dtype)]
    dtypes: Vec<DType>,

    /// A group size, or "ragged"; may be repeated
    #[arg(long = "group", value_name = "GROUP", default_values_t = Group::USUAL, value_parser = group)]
    groups: Vec<Group>,

    /// Also the kernels that this device does not use by default
    #[arg(long)]
    variants: bool,

    /// The arithmetic of training: auto, f32 or bf16
    #[arg(long, default_value = "auto", value_parser = precision)]
    precision: Precision,

    /// The network to train: small or wrn-DEPTH-WIDTH [default: wrn-28-10 on a GPU, else small]
    #[arg(long, value_name = "NAME")]
    network: Option<String>,

    /// Images in a training step
    #[arg(long, value_name = "N", default_value = "128", value_parser = up_to(1 << 14))]
    batch: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Kernels,
    Training,
    Encoders,
}

fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    (1..=most).into()
}

fn known_op(name: &str) -> Result<String, String> {
    variants::op_prefix(name, &Kernel::ALL.map(Kernel::name))
}

fn precision(text: &str) -> Result<Precision, &'static str> {
    match text {
        "bf16" => Ok(Precision::Bf16),
        other => crate::backbone::precision(other).map_err(|_| "expected auto, f32 or bf16"),
    }
}

fn dtype(name: &str) -> Result<DType, &'static str> {
    FLOATS.into_iter().find(|dtype| dtype.name() == name).ok_or("expected f32, f16 or bf16")
}

fn group(text: &str) -> Result<Group, String> {
    match text.parse() {
        Ok(size @ 1..=LARGEST_GROUP) => Ok(Group::Size(size)),
        _ if text == "ragged" => Ok(Group::Ragged),
        _ => Err(format!("expected a size from 1 to {LARGEST_GROUP}, or \"ragged\"")),
    }
}

impl Bench {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let variants = variants::of(globals, self.variants)?;
        let device = &variants[0].device;
        let mut results =
            Results { device: device.name(), kernels: vec![], training: vec![], encoders: None };
        // Training goes first, so that its peak of memory is its own.
        if self.only.is_none_or(|part| part == Part::Training) {
            for variant in variants.iter().filter(|variant| "conv".starts_with(variant.ops)) {
                results.training.push(self.time_training(variant)?);
                variant.device.trim();
            }
        }
        if self.only.is_none_or(|part| part == Part::Kernels) {
            results.kernels = self.time_kernels(device, &variants)?;
        }
        if self.only == Some(Part::Encoders) {
            let speeds = results.encoders.insert(EncoderSpeeds::default());
            for variant in variants.iter().filter(|variant| "linear".starts_with(variant.ops)) {
                speeds.measure(variant)?;
            }
        }
        match self.json {
            true => output::print(serde_json::to_string_pretty(&results)?),
            false => output::print(results),
        }
    }

    fn time_training(&self, Variant { name, device, .. }: &Variant) -> Result<TrainingSpeed> {
        let usual = if device.location() == Location::Host { "small" } else { "wrn-28-10" };
        let (network, batch) = (self.network.as_deref().unwrap_or(usual), self.batch);
        let speed = gsmax_train::throughput(device, network, batch, self.precision, TRAINING_TIME)
            .with_context(|| format!("cannot train {network} at batch {batch}"))?;
        Ok(TrainingSpeed {
            network: network.into(),
            dtype: speed.dtype.name(),
            batch,
            variant: name,
            images_per_second: speed.images_per_second,
            peak_bytes: speed.peak_bytes,
        })
    }

    fn time_kernels(&self, device: &Device, variants: &[Variant]) -> Result<Vec<KernelSpeed>> {
        let megabytes = self.megabytes.unwrap_or(usual_megabytes(device));
        let is_chosen = |kernel: &Kernel| self.ops.iter().any(|op| kernel.name().starts_with(op));
        let mut cases = Vec::new();
        for kernel in Kernel::ALL.into_iter().filter(is_chosen) {
            for &dtype in &self.dtypes {
                cases.extend(self.groups.iter().map(|&group| Case { kernel, dtype, group }));
            }
        }
        let mut speeds = Vec::new();
        let bar = ProgressBar::new(cases.len() as u64);
        for case in bar.wrap_iter(cases.into_iter()) {
            speeds.extend(case.time(variants, megabytes << 20).with_context(|| {
                format!("cannot time tensors of {megabytes} MiB (--megabytes sets their size)")
            })?);
        }
        bar.finish_and_clear();
        Ok(speeds)
    }
}

#[derive(Clone, Copy)]
struct Case {
    kernel: Kernel,
    dtype: DType,
    group: Group,
}

impl Case {
    /// The speed of each variant that concerns this kernel.
    fn time(self, variants: &[Variant], tensor_bytes: usize) -> Result<Vec<KernelSpeed>> {
        let (Self { kernel, dtype, group }, op) = (self, self.kernel.name());
        let speed = |Variant { name, device, .. }: &Variant| {
            let mut workload = Workload::new(device, kernel, dtype, group, tensor_bytes)?;
            let [copy, own] =
                median_seconds(device, &mut workload, [Workload::copy, Workload::run])?;
            let bytes = workload.bytes();
            drop(workload);
            if variants.len() > 1 {
                // Each has a pool of its own.
                device.trim();
            }
            let (gb_per_second, fraction_of_copy) = (bytes as f64 / own / 1e9, copy / own);
            Ok(KernelSpeed {
                op,
                dtype: dtype.name(),
                group,
                variant: name,
                bytes,
                gb_per_second,
                fraction_of_copy,
            })
        };
        variants.iter().filter(|variant| op.starts_with(variant.ops)).map(speed).collect()
    }
}
