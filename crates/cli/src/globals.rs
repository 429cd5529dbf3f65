//! The flags that every command takes.

use std::str::FromStr;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use gsmax_core::{Device, Error};
use gsmax_observe::{Event, Observer};
use gsmax_train::Team;

use crate::output;

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// Where to compute: auto, cpu, cuda or cuda:N
    #[arg(long, global = true, default_value = "auto")]
    device: DeviceChoice,

    /// The seed of every random draw [default: the recipe's, or 0]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u64).range(..1 << 63))]
    pub seed: Option<u64>,

    /// CPU threads; results do not depend on them [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Let cuDNN use algorithms whose results vary from run to run
    #[arg(long, global = true)]
    nondeterministic: bool,

    /// Those whom a launcher has started beside this process.
    #[arg(skip)]
    pub launch: Option<Launch>,
}

/// A process that was started as one of a team.
pub struct Launch {
    /// All of them.
    pub team: Box<dyn Team>,
    /// Which of its machine's GPUs is this one's.
    pub gpu: usize,
}

impl Globals {
    /// The caller is one of them, so that no op begins and ends with waking a thread. It works only
    /// inside rayon's calls: it must never wait in another way for a thread that uses the pool.
    pub fn start_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.use_current_thread().build_global().context("cannot start the threads")
    }

    pub fn team(&self) -> &dyn Team {
        self.launch.as_ref().map_or(&(), |launch| &*launch.team)
    }

    pub fn cuda_options(&self) -> gsmax_cuda::Options {
        gsmax_cuda::Options::default().deterministic(!self.nondeterministic)
    }

    /// Opens the device, and passes on its advice. Only `auto` takes the CPU in place of a GPU.
    pub fn open_device(&self) -> Result<Device> {
        let own = self.launch.as_ref().map(|launch| launch.gpu);
        let choice = match (self.device, own) {
            (DeviceChoice::Cuda(first), Some(own)) => DeviceChoice::Cuda(first + own),
            (choice, _) => choice,
        };
        let device = choice.open(self.cuda_options(), own.unwrap_or(0), &|line| output::note(line));
        match choice {
            DeviceChoice::Cuda(ordinal) => device.with_context(|| {
                format!("cannot use cuda:{ordinal} (--device cpu runs without a GPU)")
            }),
            _ => Ok(device?),
        }
    }
}

/// The device that `--device` would take by this name. The observer hears any advice.
pub fn open_device(name: &str, observer: &dyn Observer) -> gsmax_core::Result<Device> {
    let choice: DeviceChoice =
        name.parse().map_err(|cause| Error::Invalid(format!("the device is {name:?}: {cause}")))?;
    let tell = |line: String| match line.strip_prefix("warning: ") {
        Some(warning) => observer.on(Event::Warning(warning)),
        None if line.starts_with("using the CPU") => observer.on(Event::Warning(&line)),
        None => observer.on(Event::Note(&line)),
    };
    choice.open(gsmax_cuda::Options::default(), 0, &tell)
}

impl DeviceChoice {
    /// `auto` tries the GPU of the `usual` ordinal.
    fn open(
        self,
        options: gsmax_cuda::Options,
        usual: usize,
        note: &dyn Fn(String),
    ) -> gsmax_core::Result<Device> {
        let device = match self {
            Self::Cpu => gsmax_cpu::device(),
            Self::Cuda(ordinal) => options.open(ordinal)?,
            Self::Auto => options.open(usual).unwrap_or_else(|error| {
                if matches!(error, Error::Unsupported(_)) || gsmax_cuda::is_present() {
                    note(format!("using the CPU, because {error}"));
                }
                gsmax_cpu::device()
            }),
        };
        device.backend().advice().into_iter().for_each(note);
        Ok(device)
    }
}

#[derive(Clone, Copy)]
enum DeviceChoice {
    Auto,
    Cpu,
    Cuda(usize),
}

impl FromStr for DeviceChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            _ => (text.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok()))
                .map(Self::Cuda)
                .ok_or("expected auto, cpu, cuda or cuda:N"),
        }
    }
}
