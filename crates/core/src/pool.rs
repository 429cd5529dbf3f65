//! Reuse of device memory by exact size.
//!
//! A training step asks for the same sizes every time, so after the first step it allocates
//! nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::memory::Allocation;

/// Idle blocks of memory, by size in bytes. Clones share them.
#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<Idle>>);

type Idle = HashMap<usize, Vec<Box<dyn Allocation>>>;

impl Pool {
    /// An idle block of `bytes`, or else a fresh one. It comes back here when dropped.
    pub fn lease(
        &self,
        bytes: usize,
        fresh: impl FnOnce() -> Result<Box<dyn Allocation>>,
    ) -> Result<Box<dyn Allocation>> {
        let idle = self.idle().get_mut(&bytes).and_then(Vec::pop);
        let block = idle.map_or_else(fresh, Ok)?;
        let address = block.address();
        Ok(Box::new(Lease { block: Some(block), address, bytes, pool: self.clone() }))
    }

    /// Takes every idle block out of the pool.
    pub fn drain(&self) -> Vec<Box<dyn Allocation>> {
        self.idle().drain().flat_map(|(_, blocks)| blocks).collect()
    }

    fn idle(&self) -> MutexGuard<'_, Idle> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Lease {
    block: Option<Box<dyn Allocation>>,
    address: u64,
    bytes: usize,
    pool: Pool,
}

// SAFETY: the lease owns a block that meets the contract, and reports that block's address.
unsafe impl Allocation for Lease {
    fn address(&self) -> u64 {
        self.address
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.idle().entry(self.bytes).or_default().extend(self.block.take());
    }
}
