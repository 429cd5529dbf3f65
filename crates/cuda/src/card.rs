//! The GPU as a back end.

use std::time::Duration;

use gsmax_core::backend::{Allocation, Backend, Checked, Recording, Run, Work};
use gsmax_core::ops::Op;
use gsmax_core::{Device, Location, Result, View, ViewMut};

use crate::backend::{Cuda, KERNELS_VERSION};
use crate::context::Context;
use crate::nvidia::Missing;
use crate::options::Options;
use crate::trust::Trust;

pub struct Card {
    /// `None` runs the usual kernels untried.
    trust: Option<Trust>,
    usual: Cuda,
}

impl Card {
    pub fn device(context: Context, options: Options) -> Result<Device> {
        let usual = Cuda::new(context, options)?;
        let trust = usual.options.proves.then(|| Trust::new(&usual, Options::open));
        Ok(Device::new(Self { trust, usual }))
    }
}

impl<O: Op> Run<O> for Card
where
    Cuda: Run<O>,
{
    fn run(&self, op: Checked<O>) -> Result<()> {
        match &self.trust {
            Some(trust) => trust.kernels_for(op.get().name())?.run(op),
            None => self.usual.run(op),
        }
    }
}

// SAFETY: blocks are of this GPU and that size, all work goes to one stream, and transfers wait for it.
unsafe impl Backend for Card {
    fn location(&self) -> Location {
        Location::Cuda(self.usual.gpu.ordinal())
    }

    fn name(&self) -> String {
        let kernels = self.usual.libraries().map_or("own kernels".into(), |found| found.describe());
        format!("{}, {kernels}", self.usual.gpu.name())
    }

    fn kernels_version(&self) -> String {
        KERNELS_VERSION.join(" ")
    }

    fn replacements(&self) -> Vec<String> {
        self.trust.iter().flat_map(Trust::replacements).collect()
    }

    fn refusal(&self) -> Option<String> {
        self.trust.as_ref()?.refusal()
    }

    fn favours_bf16(&self) -> bool {
        self.usual.gpu.is_ampere_or_later()
    }

    fn advice(&self) -> Option<String> {
        self.usual.missing_libraries().map(Missing::to_string)
    }

    fn tuning(&self) -> Option<String> {
        self.usual.libraries().map(|libraries| libraries.tuning())
    }

    fn restore_tuning(&self, json: &str) -> Result<()> {
        self.usual.libraries().map_or(Ok(()), |mut libraries| libraries.restore_tuning(json))
    }

    fn peak_bytes(&self) -> Option<u64> {
        Some(self.usual.gpu.peak_bytes())
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        self.usual.gpu.allocate(bytes)
    }

    /// A data set may take half of the free memory. A larger one stays on the host, pinned, and
    /// each step's kernel reads its batch across the bus.
    fn allocate_data_set(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        if self.usual.options.pin_data_sets || bytes > self.usual.gpu.free_bytes()? / 2 {
            self.usual.gpu.allocate_pinned(bytes)
        } else {
            self.usual.gpu.allocate_unpooled(bytes)
        }
    }

    fn trim(&self) {
        self.usual.gpu.trim();
    }

    fn write(&self, transfer: Checked<(&[u8], ViewMut)>) -> Result<()> {
        let (from, to) = transfer.into_inner();
        let (from, to) = (from.as_ptr().expose_provenance() as u64, to.view());
        // SAFETY: the sizes are equal, and we wait for the copy.
        unsafe { self.usual.gpu.copy(from, to.address(), to.bytes())? };
        self.usual.gpu.synchronize()
    }

    fn read(&self, transfer: Checked<(View, &mut [u8])>) -> Result<()> {
        let (from, to) = transfer.into_inner();
        let to = to.as_mut_ptr().expose_provenance() as u64;
        // SAFETY: the sizes are equal, and we wait for the copy.
        unsafe { self.usual.gpu.copy(from.address(), to, from.bytes())? };
        self.usual.gpu.synchronize()
    }

    fn synchronize(&self) -> Result<()> {
        self.usual.gpu.synchronize()
    }

    fn time(&self, work: Work) -> Result<Duration> {
        self.usual.gpu.time(work)
    }

    fn record(&self, work: Work) -> Result<Option<Box<dyn Recording>>> {
        self.usual.gpu.record(work)
    }
}

impl Options {
    /// The GPU with this ordinal, with a stream of its own.
    pub fn open(self, ordinal: usize) -> Result<Device> {
        // SAFETY: no stream is given.
        Card::device(unsafe { Context::open(ordinal, None)? }, self)
    }
}
