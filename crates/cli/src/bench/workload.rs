//! The kernels that benchmarks time, and the tensors that they run on. `benches/` uses them too.

use std::fmt;
use std::sync::LazyLock;

use gsmax_core::ops::{Op, cast, copy, group_max, gsmax, log_odds};
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, DType, Device, Groups, Location, Result, Temperature, ViewMut};

/// The sizes of the groups in a ragged row.
const RAGGED: [usize; 10] = [3, 12, 5, 9, 4, 7, 11, 6, 2, 7];

/// Random numbers are drawn for this many elements, and repeated on the device.
const NOISE: usize = 1 << 21;

/// The size of a tensor in MiB, well beyond the device's fast caches.
pub fn usual_megabytes(device: &Device) -> usize {
    if device.location() == Location::Host { 64 } else { 1024 }
}

/// [`Workload::run`] or [`Workload::copy`].
pub type Call = fn(&mut Workload, &Device) -> Result<()>;

/// How a row splits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// One group of this size.
    Size(usize),
    /// Ten groups of 2 to 12 channels.
    Ragged,
}

impl Group {
    /// Those that are timed by default.
    pub const USUAL: [Self; 7] = [
        Self::Size(2),
        Self::Size(4),
        Self::Size(5),
        Self::Size(8),
        Self::Size(11),
        Self::Size(50),
        Self::Ragged,
    ];

    fn groups(self) -> Result<Groups> {
        match self {
            Self::Size(size) => Groups::uniform(size, size),
            Self::Ragged => Groups::ragged(RAGGED.iter().sum(), &RAGGED),
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size(size) => size.fmt(f),
            Self::Ragged => f.pad("ragged"),
        }
    }
}

/// An op on groups, in one direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the op of its name")]
pub enum Kernel {
    GsmaxForward,
    GsmaxBackward,
    LogOddsForward,
    LogOddsBackward,
    GroupMaxForward,
    GroupMaxBackward,
}

impl Kernel {
    /// Every one.
    pub const ALL: [Self; 6] = [
        Self::GsmaxForward,
        Self::GsmaxBackward,
        Self::LogOddsForward,
        Self::LogOddsBackward,
        Self::GroupMaxForward,
        Self::GroupMaxBackward,
    ];

    /// The op's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::GsmaxForward => gsmax::Forward::NAME,
            Self::GsmaxBackward => gsmax::Backward::NAME,
            Self::LogOddsForward => log_odds::Forward::NAME,
            Self::LogOddsBackward => log_odds::Backward::NAME,
            Self::GroupMaxForward => group_max::Forward::NAME,
            Self::GroupMaxBackward => group_max::Backward::NAME,
        }
    }
}

/// One kernel on random tensors, and a copy of as many bytes between the same buffers.
pub struct Workload {
    kernel: Kernel,
    groups: Groups,
    /// Elements of the input, of the incoming gradient and of the output.
    lens: [usize; 3],
    /// The input, and from the middle on the incoming gradient.
    inputs: Buffer,
    output: Buffer,
}

impl Workload {
    /// The largest tensor holds as many whole rows as fit in `tensor_bytes`, and at least one.
    pub fn new(
        device: &Device,
        kernel: Kernel,
        dtype: DType,
        group: Group,
        tensor_bytes: usize,
    ) -> Result<Self> {
        let groups = group.groups()?;
        // The same size for every group, so that workloads reuse each other's memory.
        let room = (tensor_bytes / dtype.size()).max(groups.width()).next_multiple_of(256);
        let rows = room / groups.width();
        let (whole, pooled) = (rows * groups.width(), rows * groups.count());
        let lens = match kernel {
            Kernel::GsmaxForward => [whole, 0, whole],
            Kernel::GsmaxBackward => [whole, whole, whole],
            Kernel::LogOddsForward | Kernel::GroupMaxForward => [whole, 0, pooled],
            Kernel::LogOddsBackward | Kernel::GroupMaxBackward => [whole, pooled, whole],
        };
        let mut inputs = device.allocate(dtype, 2 * room)?;
        let mut output = device.allocate(dtype, room + room / 2)?;
        fill(device, inputs.view_mut())?;
        fill(device, output.view_mut())?;
        if kernel == Kernel::GsmaxBackward {
            // Its input is a result of the forward pass.
            let (x, y) = (inputs.view().slice(0..whole), output.view_mut().slice(0..whole));
            device.run(gsmax::Forward { groups: &groups, temperature: Temperature::ONE, x, y })?;
            let (x, y) = (output.view().slice(0..whole), inputs.view_mut().slice(0..whole));
            device.run(copy::Forward { x, y })?;
        }
        Ok(Self { kernel, groups, lens, inputs, output })
    }

    /// Each input read once and each output written once.
    pub fn bytes(&self) -> usize {
        self.lens.iter().sum::<usize>() * self.output.view().dtype().size()
    }

    /// Runs the kernel once.
    pub fn run(&mut self, device: &Device) -> Result<()> {
        let (groups, temperature) = (&self.groups, Temperature::ONE);
        let (inputs, middle) = (self.inputs.view(), self.inputs.view().len() / 2);
        let (x, dy) = (inputs.slice(0..self.lens[0]), inputs.slice(middle..middle + self.lens[1]));
        let out = self.output.view_mut().slice(0..self.lens[2]);
        match self.kernel {
            Kernel::GsmaxForward => device.run(gsmax::Forward { groups, temperature, x, y: out }),
            Kernel::GsmaxBackward => {
                device.run(gsmax::Backward { groups, temperature, y: x, dy, dx: out })
            }
            Kernel::LogOddsForward => {
                device.run(log_odds::Forward { groups, temperature, x, y: out })
            }
            Kernel::LogOddsBackward => {
                device.run(log_odds::Backward { groups, temperature, x, dy, dx: out })
            }
            Kernel::GroupMaxForward => device.run(group_max::Forward { groups, x, y: out }),
            Kernel::GroupMaxBackward => device.run(group_max::Backward { groups, x, dy, dx: out }),
        }
    }

    /// Reads half of the kernel's [`bytes`](Self::bytes) and writes the other half. The length is
    /// rounded to whole cache lines, since an odd one could put the copy on a slow path.
    pub fn copy(&mut self, device: &Device) -> Result<()> {
        let len = (self.lens.iter().sum::<usize>() / 2).next_multiple_of(128);
        let (x, y) = (self.inputs.view().slice(0..len), self.output.view_mut().slice(0..len));
        device.run(copy::Forward { x, y })
    }
}

/// Normal numbers with a deviation of 2: constant data would draw less power and run faster.
pub(super) fn fill(device: &Device, mut target: ViewMut) -> Result<()> {
    static VALUES: LazyLock<Vec<f32>> = LazyLock::new(|| {
        (0..NOISE as u32).map(|index| 2.0 * Rng::new(0).normal(index) as f32).collect()
    });
    let (noise, len) = (device.upload(&VALUES)?, target.view().len());
    for start in (0..len).step_by(NOISE) {
        let count = NOISE.min(len - start);
        let (x, y) = (noise.view().slice(0..count), target.reborrow().slice(start..start + count));
        device.run(cast::Forward { x, y })?;
    }
    Ok(())
}
