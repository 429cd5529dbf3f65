//! `gsmax bench`: the speed of the ops beside their limits, of training steps, and of encoders.

mod encoders;
mod kernels;
mod results;
mod tuning;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use clap::{ArgAction, Args, ValueEnum};
use gsmax_bench::{Group, Request, benchmarks};
use gsmax_core::{DType, Location};
use gsmax_encode::Precision;

use self::encoders::EncoderSpeeds;
use self::kernels::KernelSpeeds;
use self::results::{Results, TrainingSpeed};
use self::tuning::TuningSpeed;
use crate::globals::Globals;
use crate::output;
use crate::variants::{self, Variant};

const FLOATS: [DType; 3] = [DType::F32, DType::F16, DType::BF16];
const TRAINING_TIME: Duration = Duration::from_secs(2);

#[derive(Args)]
#[command(after_long_help = shapes())]
pub struct Bench {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Time only one part; the encoders and their tuning are otherwise left out
    #[arg(long, value_enum, value_name = "PART")]
    only: Option<Part>,

    /// The size of a tensor in MiB, for GSMax and the element-wise ops [default: 1024 on a GPU, 64 on the CPU]
    #[arg(long, value_name = "N", value_parser = up_to(1 << 16))]
    megabytes: Option<usize>,

    /// The ops whose names start with this, or "all"; may be repeated [default: gsmax]
    #[arg(long = "op", value_name = "NAME", value_parser = known_op)]
    ops: Vec<String>,

    /// The ops' shape, such as 128,100 for rows and channels; --help says what it means for each op
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', conflicts_with = "megabytes")]
    #[arg(action = ArgAction::Set, value_parser = extent)]
    shape: Vec<usize>,

    /// The kernels' dtype: f32, f16 or bf16; may be repeated [default: all that the op has]
    #[arg(long = "dtype", value_name = "DTYPE", value_parser = dtype)]
    dtypes: Vec<DType>,

    /// A group size, sizes that repeat along the row such as 3,7, or "ragged"; may be repeated
    /// [default: those of 2, 4, 5, 8, 11, 50 and ragged that fit]
    #[arg(long = "group", value_name = "GROUP")]
    groups: Vec<Group>,

    /// Also the kernels that this device does not use by default
    #[arg(long)]
    variants: bool,

    /// The arithmetic of training: auto, f32 or bf16
    #[arg(long, default_value = "auto", value_parser = precision)]
    precision: Precision,

    /// The network to train: small or wrn-DEPTH-WIDTH [default: wrn-28-10 on a GPU, else small]; to tune, minilm or dinov2-small
    #[arg(long, value_name = "NAME")]
    network: Option<String>,

    /// For tuning minilm, a file with each text's number of tokens [default: 12 each]
    #[arg(long, value_name = "FILE", requires = "only")]
    lengths: Option<PathBuf>,

    /// Items in a training step
    #[arg(long, value_name = "N", default_value = "128", value_parser = up_to(1 << 14))]
    batch: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Kernels,
    Training,
    Encoders,
    Tuning,
}

fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    (1..=most).into()
}

fn known_op(name: &str) -> Result<String, String> {
    let mut ops: Vec<_> = benchmarks().iter().map(|benchmark| benchmark.op).collect();
    ops.dedup();
    if name == "all" { Ok(name.into()) } else { variants::op_prefix(name, &ops) }
}

fn extent(text: &str) -> Result<usize, &'static str> {
    text.trim()
        .parse()
        .map_err(|_| "expected whole numbers with commas between them, such as 128,100")
}

/// What `--shape` means for each op.
fn shapes() -> String {
    let mut lines: Vec<_> =
        benchmarks().iter().map(|it| format!("  {:<26} {}", it.op, it.usage())).collect();
    lines.dedup();
    format!(
        "Shapes (rows, pixels and elements may be given as several numbers):\n{}",
        lines.join("\n")
    )
}

fn precision(text: &str) -> Result<Precision, &'static str> {
    match text {
        "bf16" => Ok(Precision::Bf16),
        "auto" | "f32" => crate::backbone::precision(text),
        _ => Err("expected auto, f32 or bf16"),
    }
}

fn dtype(name: &str) -> Result<DType, &'static str> {
    FLOATS.into_iter().find(|dtype| dtype.name() == name).ok_or("expected f32, f16 or bf16")
}

impl Bench {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let variants = variants::of(globals, self.variants)?;
        let device = &variants[0].device;
        let names_kernels =
            !(self.ops.is_empty() && self.shape.is_empty() && self.groups.is_empty());
        let only = self.only.or(names_kernels.then_some(Part::Kernels));
        let (device, kernels) = (device.name(), KernelSpeeds::default());
        let mut results =
            Results { device, kernels, training: vec![], encoders: None, tuning: None };
        // Training goes first, so that its peak of memory is its own.
        if only.is_none_or(|part| part == Part::Training) {
            for variant in variants.iter().filter(|variant| "conv".starts_with(variant.ops)) {
                results.training.push(self.time_training(variant)?);
                variant.device.trim();
            }
        }
        if only.is_none_or(|part| part == Part::Kernels) {
            results.kernels = KernelSpeeds::measure(&self.request(), &variants)?;
        }
        if only == Some(Part::Encoders) {
            results.encoders = Some(EncoderSpeeds::measure(&variants)?);
        }
        if only == Some(Part::Tuning) {
            let (network, lengths) =
                (self.network.as_deref().unwrap_or("minilm"), self.lengths.as_deref());
            results.tuning = Some(TuningSpeed::measure(
                &variants[0].device,
                network,
                lengths,
                self.batch,
                self.precision,
            )?);
        }
        match self.json {
            true => output::print(serde_json::to_string_pretty(&results)?),
            false => output::print(results),
        }
    }

    fn request(&self) -> Request {
        let ops = match &self.ops[..] {
            [] => vec!["gsmax".into()],
            ops if ops.iter().any(|op| op == "all") => Vec::new(),
            ops => ops.into(),
        };
        let Self { shape, groups, dtypes, megabytes, .. } = self;
        Request {
            ops,
            shape: shape.clone(),
            groups: groups.clone(),
            dtypes: dtypes.clone(),
            megabytes: *megabytes,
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
}
