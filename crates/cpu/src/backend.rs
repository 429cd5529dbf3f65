//! The CPU as a [`Backend`]. Its ops finish before they return, so it has no queue.

use std::marker::PhantomData;
use std::ptr;
use std::time::{Duration, Instant};

use gsmax_core::backend::{Allocation, Backend, Checked, Factors, Work};
use gsmax_core::{Device, Location, Result, View, ViewMut};

use crate::memory::Memory;
use crate::simd::{ForVector, Vector};

/// The kernels for vectors of type `V`.
pub(crate) struct Cpu<V> {
    pub(crate) memory: Memory,
    vector: PhantomData<V>,
}

/// A device, with the name of its instruction set.
impl ForVector for (&'static str, Device) {
    fn new<V: Vector>() -> Self {
        (V::NAME, Device::new(Cpu::<V> { memory: Memory::default(), vector: PhantomData }))
    }
}

// SAFETY: blocks are host memory of the size that was asked for, and each op ends before it returns.
unsafe impl<V: Vector> Backend for Cpu<V> {
    fn location(&self) -> Location {
        Location::Host
    }

    fn name(&self) -> String {
        let threads = rayon::current_num_threads();
        format!("CPU ({}, {threads} thread{})", V::NAME, if threads == 1 { "" } else { "s" })
    }

    fn kernels_version(&self) -> String {
        env!("GSMAX_FINGERPRINT").into()
    }

    fn multiplies_bf16(&self) -> bool {
        V::multiplies_pairs()
    }

    fn multiplies_bytes(&self) -> bool {
        V::multiplies_bytes()
    }

    fn peak_operations(&self, factors: Factors) -> Option<f64> {
        Some(crate::peak::operations::<V>(factors))
    }

    fn peak_bytes(&self) -> Option<u64> {
        Some(self.memory.peak_bytes() as u64)
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        self.memory.allocate(bytes)
    }

    fn trim(&self) {
        self.memory.trim();
    }

    fn write(&self, transfer: Checked<(&[u8], ViewMut)>) -> Result<()> {
        let (source, target) = transfer.into_inner();
        let target = ptr::with_exposed_provenance_mut(target.view().address() as usize);
        // SAFETY: the checks found an exclusive view of as many bytes on the host.
        unsafe { ptr::copy_nonoverlapping(source.as_ptr(), target, source.len()) };
        Ok(())
    }

    fn read(&self, transfer: Checked<(View, &mut [u8])>) -> Result<()> {
        let (source, target) = transfer.into_inner();
        let source = ptr::with_exposed_provenance(source.address() as usize);
        // SAFETY: the checks found a view of as many bytes on the host, and `target` is exclusive.
        unsafe { ptr::copy_nonoverlapping(source, target.as_mut_ptr(), target.len()) };
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn time(&self, work: Work) -> Result<Duration> {
        let start = Instant::now();
        work()?;
        Ok(start.elapsed())
    }
}
