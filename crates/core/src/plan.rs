//! Finds how much memory some work needs, from the order in which its buffers live and die.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Result;
use crate::memory::Allocation;
use crate::pool::{LARGE, Pool};

/// Lays buffers out as a pool would in one endless block, and notes how far they reach.
pub(crate) struct Plan {
    pool: Pool,
    reach: AtomicUsize,
}

struct Nowhere;

// SAFETY: only a device that runs nothing is given this block.
unsafe impl Allocation for Nowhere {
    fn address(&self) -> u64 {
        0
    }
}

impl Plan {
    pub(crate) fn new() -> Result<Self> {
        let pool = Pool::default();
        pool.lease(usize::MAX / 2, |_| Ok(Box::new(Nowhere)))?;
        Ok(Self { pool, reach: 0.into() })
    }

    pub(crate) fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        if !(LARGE..1 << 48).contains(&bytes) {
            return Ok(Box::new(Nowhere));
        }
        let lease = self.pool.lease(bytes, |_| Ok(Box::new(Nowhere)))?;
        self.reach.fetch_max(lease.address() as usize + bytes, Relaxed);
        Ok(lease)
    }

    /// The size of a block that holds all the large buffers.
    pub(crate) fn bytes(&self) -> usize {
        self.reach.load(Relaxed)
    }
}
