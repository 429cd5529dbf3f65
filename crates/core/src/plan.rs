//! Finds how much memory some work needs, from the order in which its buffers live and die.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Result;
use crate::memory::Allocation;
use crate::pool::{Pool, in_grains};

/// Lays buffers out as a pool would in one endless block, and notes how far they reach.
pub(crate) struct Plan {
    pool: Pool,
    /// Smaller buffers do not count.
    least: usize,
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
    pub(crate) fn new(least: usize) -> Self {
        let pool = Pool::of_one_block(Box::new(Nowhere), usize::MAX / 2);
        Self { pool, least, reach: 0.into() }
    }

    pub(crate) fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        if !(self.least..1 << 48).contains(&bytes) {
            return Ok(Box::new(Nowhere));
        }
        let lease = self.pool.lease(bytes, |_| Ok(Box::new(Nowhere)))?;
        self.reach.fetch_max(lease.address() as usize + in_grains(bytes), Relaxed);
        Ok(lease)
    }

    /// The size of a block that holds all the buffers that count.
    pub(crate) fn bytes(&self) -> usize {
        self.reach.load(Relaxed)
    }
}
