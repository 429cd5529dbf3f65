//! Pooled memory that starts on a cache line, for buffers and for the kernels' own use.

use std::alloc::{self, Layout};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{ptr, slice};

use gsmax_core::backend::Allocation;
use gsmax_core::pool::{LARGE, Pool};
use gsmax_core::{Error, Result};

/// Bytes in a cache line.
pub(crate) const LINE: usize = 64;

#[derive(Default)]
pub(crate) struct Memory {
    pool: Pool,
    usage: Arc<Usage>,
}

#[derive(Default)]
struct Usage {
    bytes: AtomicUsize,
    peak: AtomicUsize,
}

impl Memory {
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        self.pool.lease(bytes, |bytes| match Block::new(bytes, &self.usage) {
            Some(block) => Ok(Box::new(block)),
            None => Err(Error::OutOfMemory(format!(
                "the CPU has no room for {bytes} more bytes; use a smaller batch or network"
            ))),
        })
    }

    /// Room for `len` values, which start out unspecified.
    pub(crate) fn scratch(&self, len: usize) -> Result<Scratch> {
        // The pool reuses a small block only at its own size, so those come in few sizes.
        let bytes = len.saturating_mul(size_of::<f32>());
        let block = self.allocate(if bytes < LARGE { bytes.next_power_of_two() } else { bytes })?;
        Ok(Scratch { address: block.address() as usize, len, _block: block })
    }

    pub(crate) fn trim(&self) {
        self.pool.trim();
    }

    pub(crate) fn peak_bytes(&self) -> usize {
        self.usage.peak.load(Relaxed)
    }
}

struct Block {
    start: usize,
    layout: Layout,
    usage: Arc<Usage>,
}

impl Block {
    fn new(bytes: usize, usage: &Arc<Usage>) -> Option<Self> {
        // Aligning by hand keeps this a `calloc`, which leaves fresh pages untouched.
        let layout = Layout::array::<u8>(bytes.checked_add(LINE)?).ok()?;
        // SAFETY: the size is not zero.
        let start = ptr::NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        ask_for_huge_pages(start.as_ptr().addr(), bytes);
        let held = usage.bytes.fetch_add(layout.size(), Relaxed) + layout.size();
        usage.peak.fetch_max(held, Relaxed);
        Some(Self { start: start.as_ptr().expose_provenance(), layout, usage: usage.clone() })
    }
}

// SAFETY: the block owns its zeroed memory, which has a line to spare for rounding up.
unsafe impl Allocation for Block {
    fn address(&self) -> u64 {
        self.start.next_multiple_of(LINE) as u64
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.usage.bytes.fetch_sub(self.layout.size(), Relaxed);
        // SAFETY: `new` allocated this address with this layout.
        unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(self.start), self.layout) };
    }
}

/// Asks Linux for pages of 2 MiB in this range of the caller's memory. Fresh ones are mapped several
/// times as fast as small ones, and all stream a tenth faster.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn ask_for_huge_pages(address: usize, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, end) =
        (address.next_multiple_of(HUGE_PAGE), (address + bytes) / HUGE_PAGE * HUGE_PAGE);
    #[cfg(target_os = "linux")]
    if start < end {
        // SAFETY: this advice changes no memory's contents or permissions.
        unsafe {
            libc::madvise(ptr::without_provenance_mut(start), end - start, libc::MADV_HUGEPAGE)
        };
    }
}

/// Working space that returns to the pool when dropped.
pub(crate) struct Scratch {
    address: usize,
    len: usize,
    _block: Box<dyn Allocation>,
}

impl Deref for Scratch {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        // SAFETY: the block is aligned, initialised and large enough, and any bits are an `f32`.
        unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(self.address), self.len) }
    }
}

impl DerefMut for Scratch {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        let start = ptr::with_exposed_provenance_mut(self.address);
        // SAFETY: as for `deref`, and nothing else uses the block.
        unsafe { slice::from_raw_parts_mut(start, self.len) }
    }
}
