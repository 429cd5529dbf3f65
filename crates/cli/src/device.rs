//! What `--device` stands for, before the work and after it.

use std::str::FromStr;

use gsmax_core::{Device, Error, Result};
use gsmax_observe::{Event, Observer};

/// A value of `--device`.
#[derive(Clone, Copy, PartialEq)]
pub enum DeviceChoice {
    /// A GPU if there is one that can do the work, and else the CPU.
    Auto,
    /// The CPU.
    Cpu,
    /// The GPU of this ordinal, and nothing in its place.
    Cuda(usize),
}

impl DeviceChoice {
    /// Opens the device, and passes on its advice. `auto` tries the GPU of the `usual` ordinal.
    pub fn open(
        self,
        options: gsmax_cuda::Options,
        usual: usize,
        observer: &dyn Observer,
    ) -> Result<Device> {
        let device = match self {
            Self::Cpu => gsmax_cpu::device(),
            Self::Cuda(ordinal) => options.open(ordinal)?,
            Self::Auto => options.open(usual).unwrap_or_else(|error| {
                if matches!(error, Error::Unsupported(_)) || gsmax_cuda::is_present() {
                    observer.on(Event::Warning(&format!("using the CPU, because {error}")));
                }
                gsmax_cpu::device()
            }),
        };
        device.backend().advice().iter().for_each(|line| observer.on(Event::Note(line)));
        Ok(device)
    }

    /// Tells of the kernels that proved wrong during some work. If one of them has stopped that
    /// work, this may give a device on which to start it again.
    pub fn after_work(
        self,
        device: &Device,
        has_failed: bool,
        observer: &dyn Observer,
    ) -> Option<Self> {
        let backend = device.backend();
        backend.replacements().iter().for_each(|line| observer.on(Event::Warning(line)));
        let refusal = backend.refusal().filter(|_| has_failed && self == Self::Auto)?;
        observer.on(Event::Warning(&format!("using the CPU, because {refusal}")));
        Some(Self::Cpu)
    }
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
