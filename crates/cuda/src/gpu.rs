//! What ops need of a GPU: memory, launches and timing, all in the order of one stream.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent, CUstream, CUstreamCaptureStatus};
use gsmax_core::backend::{Allocation, Recording, Work};
use gsmax_core::pool::Pool;
use gsmax_core::{Error, Result};

use crate::context::Context;
use crate::driver::{check, query};
use crate::graph::Graph;
use crate::kernel::{Grid, Kernel};
use crate::memory::{self, DeviceBlock, Meter, PinnedBlock};
use crate::parameters::Parameters;

type Tables = HashMap<Box<[u32]>, Box<dyn Allocation>>;

pub struct Gpu {
    context: Arc<Context>,
    meter: Arc<Meter>,
    /// `None` gives every buffer a block of its own, whose bounds a sanitizer knows.
    pool: Option<Pool>,
    kernels: Mutex<HashMap<String, Arc<Kernel>>>,
    tables: Mutex<Tables>,
}

impl Gpu {
    pub fn new(context: Context) -> Self {
        let pooled = std::env::var_os("GSMAX_POOL").is_none_or(|value| value != "off");
        Self {
            context: Arc::new(context),
            meter: Arc::default(),
            pool: pooled.then(Pool::default),
            kernels: Mutex::default(),
            tables: Mutex::default(),
        }
    }

    pub fn ordinal(&self) -> usize {
        self.context.ordinal
    }

    pub fn name(&self) -> &str {
        &self.context.name
    }

    /// The compute capability: major, minor.
    pub fn capability(&self) -> (i32, i32) {
        self.context.capability
    }

    pub fn is_ampere_or_later(&self) -> bool {
        self.context.is_ampere_or_later()
    }

    pub fn multiprocessors(&self) -> usize {
        self.context.multiprocessors
    }

    pub fn stream(&self) -> CUstream {
        self.context.stream
    }

    /// Makes this GPU's context the calling thread's.
    pub fn bind(&self) -> Result<()> {
        self.context.bind()
    }

    pub fn synchronize(&self) -> Result<()> {
        self.context.synchronize()
    }

    /// Whether work is being captured into a graph and not run.
    pub fn is_capturing(&self) -> bool {
        let mut status = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: the stream is alive, and the status is a valid place to write.
        unsafe { sys::cuStreamIsCapturing(self.stream(), &mut status) };
        status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE
    }

    /// A block that may be dropped as soon as its work is queued: its next user queues later.
    pub fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        match &self.pool {
            Some(pool) => pool.lease(bytes, |bytes| self.allocate_unpooled(bytes)),
            None => self.allocate_unpooled(bytes),
        }
    }

    /// A block that goes back to the driver when dropped, which waits for the stream.
    pub fn allocate_unpooled(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        let fresh = || DeviceBlock::new(&self.context, &self.meter, bytes);
        Ok(Box::new(fresh().or_else(|error| match error {
            Error::OutOfMemory(_) if !self.is_capturing() => {
                self.trim();
                fresh()
            }
            other => Err(other),
        })?))
    }

    pub fn allocate_pinned(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        Ok(Box::new(PinnedBlock::new(&self.context, bytes)?))
    }

    /// A block for one op's own use. They come in few sizes, so that the pool can reuse them.
    pub fn working_space(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        self.allocate(bytes.next_power_of_two())
    }

    pub fn trim(&self) {
        self.pool.iter().for_each(Pool::trim);
    }

    pub fn free_bytes(&self) -> Result<usize> {
        memory::free_bytes(&self.context)
    }

    pub fn peak_bytes(&self) -> u64 {
        self.meter.peak()
    }

    /// Queues a copy between any two kinds of memory.
    ///
    /// # Safety
    /// Both addresses must start `bytes` that stay valid until the copy has run.
    pub unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<()> {
        self.bind()?;
        // SAFETY: the caller vouches for the memory.
        check(unsafe { sys::cuMemcpyAsync(to, from, bytes, self.stream()) }, "copying memory")
    }

    /// A block that holds a copy of `values`. This waits for the stream.
    pub fn upload(&self, values: &[u32]) -> Result<Box<dyn Allocation>> {
        let block = self.allocate_unpooled(size_of_val(values))?;
        let from = values.as_ptr().expose_provenance() as u64;
        // SAFETY: both sides have this size, and we wait for the copy.
        unsafe { self.copy(from, block.address(), size_of_val(values))? };
        self.synchronize().map(|()| block)
    }

    /// The address of a constant copy of `values`, which is uploaded once and then kept.
    pub fn table(&self, values: &[u32]) -> Result<u64> {
        let mut tables = lock(&self.tables);
        if !tables.contains_key(values) {
            tables.insert(values.into(), self.upload(values)?);
        }
        Ok(tables[values].address())
    }

    /// Queues the kernel of these parameters whose name ends in `variant`.
    ///
    /// # Safety
    /// Every pointer must reach as far as the parameters and the grid imply.
    pub unsafe fn launch<P: Parameters>(
        &self,
        variant: impl Display,
        grid: Grid,
        parameters: P,
    ) -> Result<()> {
        // SAFETY: the kernel takes a `P`, and the caller vouches for its contents.
        unsafe { self.kernel(P::KERNELS, &variant)?.launch(grid, &parameters) }
    }

    /// As [`launch`](Self::launch), with at least `threads` threads.
    ///
    /// # Safety
    /// The same.
    pub unsafe fn launch_threads<P: Parameters>(
        &self,
        variant: impl Display,
        threads: usize,
        parameters: P,
    ) -> Result<()> {
        let kernel = self.kernel(P::KERNELS, &variant)?;
        // SAFETY: as above.
        unsafe { kernel.launch(Grid::blocks(threads.div_ceil(kernel.threads())), &parameters) }
    }

    /// A kernel, compiled on first use.
    fn kernel(&self, start: &str, variant: &dyn Display) -> Result<Arc<Kernel>> {
        let name = format!("{start}_{variant}");
        let (name, mut kernels) = (name.trim_end_matches('_'), lock(&self.kernels));
        if !kernels.contains_key(name) {
            kernels.insert(name.into(), Arc::new(Kernel::load(&self.context, name)?));
        }
        Ok(kernels[name].clone())
    }

    /// How long the GPU takes over `work`.
    pub fn time(&self, work: Work) -> Result<Duration> {
        self.bind()?;
        let (start, end) = (Event::new()?, Event::new()?);
        start.record(self)?;
        work()?;
        end.record(self)?;
        self.synchronize()?;
        // SAFETY: both events are alive and have been reached.
        let elapsed = |to: &mut f32| unsafe { sys::cuEventElapsedTime(to, start.0, end.0) };
        Ok(Duration::from_secs_f32(query("timing", elapsed)?.max(0.0) / 1e3))
    }

    /// Captures `work` as a graph. That takes the pool, which keeps the work's buffers in place.
    pub fn record(&self, work: Work) -> Result<Option<Box<dyn Recording>>> {
        let Some(pool) = &self.pool else { return Ok(None) };
        Ok(Some(Box::new(Graph::capture(&self.context, pool, work)?)))
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Event(CUevent);

impl Event {
    fn new() -> Result<Self> {
        // SAFETY: the event is a valid place to write.
        query("timing", |event| unsafe { sys::cuEventCreate(event, 0) }).map(Self)
    }

    fn record(&self, gpu: &Gpu) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        check(unsafe { sys::cuEventRecord(self.0, gpu.stream()) }, "timing")
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours and is not used again.
        unsafe { sys::cuEventDestroy_v2(self.0) };
    }
}
