//! The GPU as a back end.

use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use gsmax_core::backend::{Allocation, Backend, Checked, Recording, Work};
use gsmax_core::{Location, Result, View, ViewMut};

use crate::context::Context;
use crate::gpu::{Gpu, lock};
use crate::nvidia::{Libraries, Missing};
use crate::options::Options;

pub struct Cuda {
    /// Loaded on first use, which spares users of GSMax alone. Dropped before the GPU.
    libraries: OnceLock<Result<Mutex<Libraries>, Missing>>,
    pub gpu: Gpu,
    pub options: Options,
    /// The word on which cooperative grids meet.
    pub arrivals: Box<dyn Allocation>,
}

impl Cuda {
    pub fn new(context: Context, options: Options) -> Result<Self> {
        let gpu = Gpu::new(context);
        Ok(Self { libraries: OnceLock::new(), arrivals: gpu.upload(&[0])?, gpu, options })
    }

    /// cuDNN and cuBLAS, if they are wanted and can be found.
    pub fn libraries(&self) -> Option<MutexGuard<'_, Libraries>> {
        self.search()?.as_ref().ok().map(lock)
    }

    fn search(&self) -> Option<&Result<Mutex<Libraries>, Missing>> {
        let load = || Libraries::load(&self.gpu, self.options.deterministic).map(Mutex::new);
        self.options.libraries.then(|| self.libraries.get_or_init(load))
    }
}

// SAFETY: blocks are of this GPU and that size, all work goes to one stream, and transfers wait for it.
unsafe impl Backend for Cuda {
    fn location(&self) -> Location {
        Location::Cuda(self.gpu.ordinal())
    }

    fn name(&self) -> String {
        let kernels = self.libraries().map_or("own kernels".into(), |found| found.describe());
        format!("{}, {kernels}", self.gpu.name())
    }

    fn favours_bf16(&self) -> bool {
        self.gpu.is_ampere_or_later()
    }

    fn advice(&self) -> Option<String> {
        self.search()?.as_ref().err().map(Missing::to_string)
    }

    fn tuning(&self) -> Option<String> {
        self.libraries().map(|libraries| libraries.tuning())
    }

    fn restore_tuning(&self, json: &str) -> Result<()> {
        self.libraries().map_or(Ok(()), |mut libraries| libraries.restore_tuning(json))
    }

    fn peak_bytes(&self) -> Option<u64> {
        Some(self.gpu.peak_bytes())
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        self.gpu.allocate(bytes)
    }

    /// A data set may take half of the free memory. A larger one stays on the host, pinned, and
    /// each step's kernel reads its batch across the bus.
    fn allocate_data_set(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        if self.options.pin_data_sets || bytes > self.gpu.free_bytes()? / 2 {
            self.gpu.allocate_pinned(bytes)
        } else {
            self.gpu.allocate_unpooled(bytes)
        }
    }

    fn trim(&self) {
        self.gpu.trim();
    }

    fn write(&self, transfer: Checked<(&[u8], ViewMut)>) -> Result<()> {
        let (from, to) = transfer.into_inner();
        let (from, to) = (from.as_ptr().expose_provenance() as u64, to.view());
        // SAFETY: the sizes are equal, and we wait for the copy.
        unsafe { self.gpu.copy(from, to.address(), to.bytes())? };
        self.gpu.synchronize()
    }

    fn read(&self, transfer: Checked<(View, &mut [u8])>) -> Result<()> {
        let (from, to) = transfer.into_inner();
        let to = to.as_mut_ptr().expose_provenance() as u64;
        // SAFETY: the sizes are equal, and we wait for the copy.
        unsafe { self.gpu.copy(from.address(), to, from.bytes())? };
        self.gpu.synchronize()
    }

    fn synchronize(&self) -> Result<()> {
        self.gpu.synchronize()
    }

    fn time(&self, work: Work) -> Result<Duration> {
        self.gpu.time(work)
    }

    fn record(&self, work: Work) -> Result<Option<Box<dyn Recording>>> {
        self.gpu.record(work)
    }
}
