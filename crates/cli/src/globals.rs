//! The flags that every command takes.

use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use gsmax_core::{Device, Location};
use gsmax_train::Team;

use crate::console::Console;
use crate::device::DeviceChoice;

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

    /// Whether the command has already begun once, on a GPU that could not do the work.
    #[arg(skip)]
    pub is_repeat: bool,

    #[arg(skip)]
    skips_trials: bool,

    #[arg(skip)]
    opened: OnceLock<Device>,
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
        let options = gsmax_cuda::Options::default().deterministic(!self.nondeterministic);
        if self.skips_trials { options.untried() } else { options }
    }

    /// Has the GPU run its kernels untried, for a command that tries them itself.
    pub fn skip_trials(&mut self) {
        self.skips_trials = true;
    }

    /// Opens the device. Only `auto` takes the CPU in place of a GPU.
    pub fn open_device(&self) -> Result<Device> {
        let own = self.launch.as_ref().map_or(0, |launch| launch.gpu);
        let choice = match self.device {
            DeviceChoice::Cuda(first) => DeviceChoice::Cuda(first + own),
            other => other,
        };
        let device = choice.open(self.cuda_options(), own, &Console::new());
        let device = match choice {
            DeviceChoice::Cuda(ordinal) => device.with_context(|| {
                format!("cannot use cuda:{ordinal} (--device cpu runs without a GPU)")
            })?,
            _ => device?,
        };
        self.require_the_leaders_kind(&device)?;
        Ok(self.opened.get_or_init(|| device).clone())
    }

    /// Processes on a CPU and on a GPU would send their sums by different ways, and wait for ever.
    fn require_the_leaders_kind(&self, device: &Device) -> Result<()> {
        let kind = if device.location() == Location::Host { "the CPU" } else { "a GPU" };
        let leaders = String::from_utf8(self.team().broadcast(kind.into())?)?;
        ensure!(
            kind == leaders,
            "process {} would train on {kind}, but process 0 on {leaders}: start no more processes \
             on a machine than it has GPUs, or give --device cpu",
            self.team().rank()
        );
        Ok(())
    }

    /// Ends the use of the device. Says whether the command should start again, on another one.
    pub fn close_device(&mut self, has_failed: bool) -> bool {
        let Some(device) = self.opened.take() else { return false };
        // One process of a team cannot start again alone.
        let may_repeat = has_failed && self.launch.is_none();
        let other = self.device.after_work(&device, may_repeat, &Console::new());
        (self.device, self.is_repeat) = (other.unwrap_or(self.device), other.is_some());
        self.is_repeat
    }
}
