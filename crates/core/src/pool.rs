//! Reuse of device memory.
//!
//! A training step asks for the same sizes every time, so after the first steps it allocates
//! nothing. A large block that is idle is cut up for smaller requests, and its parts join again when
//! they come back. So what is held follows the bytes that are alive at once, whatever their sizes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, ThreadId};

use parking_lot::Mutex;

use crate::Result;
use crate::memory::Allocation;

/// Smaller blocks are reused only for their own size, so that none of them pins a large one.
pub const LARGE: usize = 1 << 20;

/// Blocks are cut at multiples of this, which keeps their alignment.
const GRAIN: usize = 512;

/// Idle memory. Clones share it.
#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<Idle>>);

/// A part of a block, which goes back to the device with its last part.
struct Span {
    block: Arc<Block>,
    address: u64,
    bytes: usize,
}

struct Block {
    allocation: Box<dyn Allocation>,
    bytes: usize,
}

/// The smallest comes first, and among equals the latest to come back, which may still be in cache.
type Rank = (usize, Reverse<u64>);

#[derive(Default)]
struct Idle {
    spans: BTreeMap<Rank, (Span, ThreadId)>,
    by_address: BTreeMap<u64, Rank>,
    clock: u64,
    /// Whether a small request too may be cut from a larger span.
    cuts_small: bool,
}

impl Pool {
    /// One that cuts every request, however small, from this one `block` of so many bytes.
    pub(crate) fn of_one_block(allocation: Box<dyn Allocation>, bytes: usize) -> Self {
        let mut idle = Idle { cuts_small: true, ..Idle::default() };
        let address = allocation.address();
        idle.put(Span { block: Arc::new(Block { allocation, bytes }), address, bytes });
        Self(Arc::new(Mutex::new(idle)))
    }

    /// Idle memory of `bytes`, if there is any.
    pub(crate) fn lease_idle(&self, bytes: usize) -> Option<Box<dyn Allocation>> {
        let span = self.0.lock().take_fitting(in_grains(bytes))?;
        Some(self.lend(span))
    }

    /// Idle memory of `bytes`, or else a `fresh` block of the size that it is given. It comes back
    /// here when dropped.
    pub fn lease(
        &self,
        bytes: usize,
        fresh: impl FnOnce(usize) -> Result<Box<dyn Allocation>>,
    ) -> Result<Box<dyn Allocation>> {
        let bytes = in_grains(bytes);
        let idle = self.0.lock().take_fitting(bytes);
        Ok(self.lend(match idle {
            Some(span) => span,
            None => {
                let allocation = fresh(bytes)?;
                let address = allocation.address();
                Span { block: Arc::new(Block { allocation, bytes }), address, bytes }
            }
        }))
    }

    /// Leases all that is idle.
    pub fn lease_all(&self) -> Vec<Box<dyn Allocation>> {
        let spans = std::mem::take(&mut *self.0.lock()).spans;
        spans.into_values().map(|(span, _)| self.lend(span)).collect()
    }

    /// Frees the blocks of which no part is in use.
    pub fn trim(&self) {
        let mut idle = self.0.lock();
        let spans = std::mem::take(&mut *idle).spans.into_values().map(|(span, _)| span);
        let (whole, parts): (Vec<_>, _) = spans.partition(|span| span.bytes == span.block.bytes);
        parts.into_iter().for_each(|span| idle.put(span));
        // Freeing may wait for a GPU, which other threads need not.
        drop((idle, whole));
    }

    fn lend(&self, span: Span) -> Box<dyn Allocation> {
        Box::new(Lease { address: span.address, span: Some(span), pool: self.clone() })
    }
}

pub(crate) fn in_grains(bytes: usize) -> usize {
    bytes.max(1).checked_next_multiple_of(GRAIN).unwrap_or(bytes)
}

impl Idle {
    fn take_fitting(&mut self, bytes: usize) -> Option<Span> {
        let sized = |least, most| self.spans.range((least, Reverse(u64::MAX))..=(most, Reverse(0)));
        let larger =
            || sized(bytes, usize::MAX).next().filter(|_| self.cuts_small || bytes >= LARGE);
        // Working space that stays with its thread stays in that core's cache.
        let thread = thread::current().id();
        let own = sized(bytes, bytes).find(|(_, (_, last))| *last == thread);
        let (&rank, _) = own.or_else(|| sized(bytes, bytes).next()).or_else(larger)?;
        let mut span = self.take(rank);
        if span.bytes > bytes {
            let (block, address) = (span.block.clone(), span.address + bytes as u64);
            self.put(Span { block, address, bytes: span.bytes - bytes });
            span.bytes = bytes;
        }
        Some(span)
    }

    fn take(&mut self, rank: Rank) -> Span {
        let (span, _) = self.spans.remove(&rank).expect("both maps hold the same spans");
        self.by_address.remove(&span.address);
        span
    }

    /// Joins `span` with the idle parts of its block on either side.
    fn put(&mut self, mut span: Span) {
        let (start, end) = (span.address, span.address + span.bytes as u64);
        let block = span.block.allocation.address();
        let before = self.by_address.range(block..start).next_back();
        if let Some((_, &rank)) = before.filter(|&(&at, rank)| at + rank.0 as u64 == start) {
            (span.address, span.bytes) = (self.take(rank).address, span.bytes + rank.0);
        }
        let is_last = end == block + span.block.bytes as u64;
        if let Some(&rank) = self.by_address.get(&end).filter(|_| !is_last) {
            span.bytes += self.take(rank).bytes;
        }
        self.clock += 1;
        let rank = (span.bytes, Reverse(self.clock));
        self.by_address.insert(span.address, rank);
        self.spans.insert(rank, (span, thread::current().id()));
    }
}

struct Lease {
    span: Option<Span>,
    address: u64,
    pool: Pool,
}

// SAFETY: spans do not overlap, and each keeps alive a block that meets the contract. They start
// whole grains from its start.
unsafe impl Allocation for Lease {
    fn address(&self) -> u64 {
        self.address
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.span.take().into_iter().for_each(|span| self.pool.0.lock().put(span));
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::rng::Rng;

    /// Blocks that lie end to end, as a driver's may. Each holds a clone of `alive`.
    #[derive(Default)]
    struct Driver {
        end: Cell<u64>,
        alive: Arc<()>,
    }

    struct Pretended(u64, #[expect(dead_code)] Arc<()>);

    // SAFETY: nothing reads or writes these addresses.
    unsafe impl Allocation for Pretended {
        fn address(&self) -> u64 {
            self.0
        }
    }

    impl Driver {
        fn lease(&self, pool: &Pool, bytes: usize) -> Box<dyn Allocation> {
            let fresh = |bytes| {
                let start = self.end.replace(self.end.get() + bytes as u64);
                Ok(Box::new(Pretended(start, self.alive.clone())) as _)
            };
            pool.lease(bytes, fresh).unwrap()
        }

        fn blocks(&self) -> usize {
            Arc::strong_count(&self.alive) - 1
        }
    }

    #[test]
    fn a_block_is_cut_up_and_joined_again_but_never_with_another() {
        let (driver, pool) = (Driver::default(), Pool::default());
        drop([4, 4].map(|size| driver.lease(&pool, size * LARGE)));
        let parts = [2, 1, 1, 2, 2].map(|size| driver.lease(&pool, size * LARGE));
        pool.trim();
        drop(parts);
        drop([4, 4].map(|size| driver.lease(&pool, size * LARGE)));
        assert_eq!(driver.end.get(), 8 * LARGE as u64);
        let both = driver.lease(&pool, 8 * LARGE);
        pool.trim();
        assert_eq!((both.address(), driver.blocks()), (8 * LARGE as u64, 1));
    }

    #[test]
    fn leases_never_overlap_and_every_block_goes_back() {
        let (driver, pool, rng) = (Driver::default(), Pool::default(), Rng::new(0));
        let mut leases: [Option<(Box<dyn Allocation>, u64)>; 12] = Default::default();
        for step in 0..5000 {
            let (slot, bits) = (rng.bits(2 * step) as usize % 12, rng.bits(2 * step + 1));
            leases[slot] = None;
            let bytes = 1 + u64::from(bits >> (8 + bits % 6));
            let lease = driver.lease(&pool, bytes as usize);
            let start = lease.address();
            assert!(start.is_multiple_of(GRAIN as u64));
            for (other, len) in leases.iter().flatten() {
                assert!(start + bytes <= other.address() || other.address() + len <= start);
            }
            leases[slot] = Some((lease, bytes));
        }
        drop((leases, pool.lease_all()));
        pool.trim();
        assert_eq!(driver.blocks(), 0);
    }
}
