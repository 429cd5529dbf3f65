//! A handle to a back end that checks every call.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use crate::backend::{Backend, Checked, Recording, Run, Work};
use crate::error::require;
use crate::memory::Queue;
use crate::ops::{Call, Checker, Op};
use crate::plan::Plan;
use crate::pool::{LARGE, Pool};
use crate::{Buffer, DType, Element, Error, Location, Result, Sequences, View, ViewMut};

/// A CPU or a GPU. Clones share one pool of memory and one in-order queue of work.
#[derive(Clone)]
pub struct Device {
    backend: Arc<dyn Backend>,
    /// `None` on the host, where an op has ended when it returns.
    queue: Option<Queue>,
    /// Held while a thread uses the queue. A recording would swallow what others queue meanwhile.
    turn: Arc<ReentrantMutex<()>>,
    /// Set in the stand-in of [`rehearse`](Self::rehearse).
    plan: Option<Arc<Plan>>,
    /// Set by [`with_arena_for`](Self::with_arena_for). It is asked for memory first.
    arena: Option<Pool>,
}

impl Device {
    /// Checks an op from [`ops`](crate::ops) and runs it. An op with no rows does nothing.
    ///
    /// A GPU only queues the work; [`download`](Self::download) and
    /// [`synchronize`](Self::synchronize) wait for it.
    pub fn run<C: Call>(&self, call: C) -> Result<()>
    where
        dyn Backend: Run<C::Op>,
    {
        let op = call.into_op();
        let rows = op.check(&Checker::new(self.home())).map_err(|error| match error {
            Error::Invalid(reason) => Error::Invalid(format!("{}: {reason}", op.name())),
            other => other,
        })?;
        let _turn = self.turn();
        if rows == 0 || self.plan.is_some() { Ok(()) } else { self.backend.run(Checked(op)) }
    }

    /// Where this device's memory lives.
    pub fn location(&self) -> Location {
        self.backend.location()
    }

    /// The hardware and the kernels in use, for people.
    pub fn name(&self) -> String {
        self.backend.name()
    }

    /// A buffer of `len` elements with unspecified values.
    pub fn allocate(&self, dtype: DType, len: usize) -> Result<Buffer> {
        let bytes = len.checked_mul(dtype.size()).ok_or_else(|| {
            Error::OutOfMemory(format!("{len} elements of {dtype} exceed the address space"))
        })?;
        let _turn = self.turn();
        let block = match &self.plan {
            Some(plan) => plan.allocate(bytes),
            None => match self.arena.as_ref().and_then(|arena| arena.lease_idle(bytes)) {
                Some(part) => Ok(part),
                None => self.backend.allocate(bytes),
            },
        };
        Ok(Buffer::new(block?, self.home(), dtype, len))
    }

    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer> {
        let mut buffer = self.allocate(T::DTYPE, values.len())?;
        self.write(values, buffer.view_mut())?;
        Ok(buffer)
    }

    /// A copy of `source` on the host.
    pub fn download<T: Element>(&self, source: View) -> Result<Vec<T>> {
        self.check_transfer::<T>(source, source.len())?;
        let mut values = bytemuck::zeroed_vec(source.len());
        if !values.is_empty() {
            let _turn = self.turn();
            self.backend.read(Checked((source, bytemuck::cast_slice_mut(&mut values))))?;
        }
        Ok(values)
    }

    /// Overwrites `target` with `values`.
    pub fn write<T: Element>(&self, values: &[T], target: ViewMut) -> Result<()> {
        self.check_transfer::<T>(target.view(), values.len())?;
        if values.is_empty() || self.plan.is_some() {
            return Ok(());
        }
        let _turn = self.turn();
        self.backend.write(Checked((bytemuck::cast_slice(values), target)))
    }

    /// Waits for all queued work.
    pub fn synchronize(&self) -> Result<()> {
        let _turn = self.turn();
        self.backend.synchronize()
    }

    /// Frees the memory of dropped buffers, which is otherwise kept for reuse.
    pub fn trim(&self) {
        let _turn = self.turn();
        self.backend.trim();
    }

    #[doc(hidden)]
    pub fn new(backend: impl Backend + 'static) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let queue = Queue::new(NEXT.fetch_add(1, Ordering::Relaxed));
        Self {
            queue: queue.filter(|_| backend.location() != Location::Host),
            backend: Arc::new(backend),
            turn: Arc::default(),
            plan: None,
            arena: None,
        }
    }

    #[doc(hidden)]
    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    /// Gives `work` a stand-in that allocates and runs nothing, and returns the size of a block in
    /// which all its buffers would fit.
    ///
    /// # Safety
    /// `work` may only allocate, write and run ops, all on the stand-in, and must keep none of its
    /// buffers.
    #[doc(hidden)]
    pub unsafe fn rehearse(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<usize> {
        self.reach(LARGE, work)
    }

    /// The same device with one block of its own, in which all the buffers of `work` fit. Passes of
    /// any smaller size reuse it, where the pool would keep buffers for each size.
    ///
    /// # Safety
    /// As [`rehearse`](Self::rehearse).
    #[doc(hidden)]
    pub unsafe fn with_arena_for(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<Self> {
        let bytes = self.reach(0, work)?;
        let _turn = self.turn();
        let arena = Pool::of_one_block(self.backend.allocate(bytes)?, bytes);
        Ok(Self { arena: Some(arena), ..self.clone() })
    }

    /// How far the buffers of `work` reach, of those that have at least so many bytes.
    fn reach(&self, least: usize, work: impl FnOnce(&Self) -> Result<()>) -> Result<usize> {
        let plan = Arc::new(Plan::new(least));
        work(&Self { plan: Some(plan.clone()), ..self.clone() }).map(|()| plan.bytes())
    }

    /// Sets one block aside in which all the buffers of `work` fit.
    ///
    /// # Safety
    /// As [`rehearse`](Self::rehearse).
    #[doc(hidden)]
    pub unsafe fn reserve_for(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        // SAFETY: the caller vouches for the work.
        self.allocate(DType::U8, unsafe { self.rehearse(work)? }).map(drop)
    }

    /// As [`Backend::record`], while other threads wait.
    #[doc(hidden)]
    pub fn record(&self, work: Work) -> Result<Option<Box<dyn Recording>>> {
        let _turn = self.turn();
        self.backend.record(work)
    }

    /// Queues one of this device's recordings.
    ///
    /// # Safety
    /// As [`Recording::replay`].
    #[doc(hidden)]
    pub unsafe fn replay(&self, recording: &dyn Recording) -> Result<()> {
        let _turn = self.turn();
        // SAFETY: the caller vouches for the buffers.
        unsafe { recording.replay() }
    }

    /// As [`upload`](Self::upload), for images that may not fit in the device's own memory.
    #[doc(hidden)]
    pub fn upload_data_set<T: Element>(&self, values: &[T]) -> Result<Buffer> {
        let _turn = self.turn();
        let allocation = self.backend.allocate_data_set(size_of_val(values))?;
        let mut buffer = Buffer::new(allocation, self.home(), T::DTYPE, values.len());
        self.write(values, buffer.view_mut())?;
        Ok(buffer)
    }

    /// Sequences of these lengths, which lie end to end.
    pub fn sequences(&self, lengths: &[usize]) -> Result<Sequences> {
        let mut starts = vec![0];
        let mut tokens = 0usize;
        for &length in lengths {
            tokens = tokens.saturating_add(length);
            require!(length > 0, "sequence {} is empty", starts.len() - 1);
            require!(tokens < 1 << 31, "the sequences have 2^31 tokens or more");
            starts.push(tokens as u32);
        }
        // The pool reuses a small block only for the same size.
        starts.resize(starts.len().next_power_of_two(), 0);
        let longest = lengths.iter().copied().max().unwrap_or(0);
        Ok(Sequences { starts: self.upload(&starts)?, count: lengths.len(), tokens, longest })
    }

    fn turn(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        self.queue.map(|_| self.turn.lock())
    }

    fn home(&self) -> (Location, Option<Queue>) {
        (self.location(), self.queue)
    }

    fn check_transfer<T: Element>(&self, view: View, len: usize) -> Result<()> {
        require!(
            (view.location(), view.dtype(), view.len()) == (self.location(), T::DTYPE, len),
            "expected {len} {} on {}, but the buffer holds {} {} on {}",
            T::DTYPE,
            self.location(),
            view.len(),
            view.dtype(),
            view.location()
        );
        Checker::new(self.home()).owned("the buffer", view)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({}, {})", self.location(), self.name())
    }
}
