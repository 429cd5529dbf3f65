//! The devices and threads that calls from Python share.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{process, ptr};

use gsmax_core::{Device, Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) fn cpu() -> &'static Device {
    static CPU: LazyLock<Device> = LazyLock::new(gsmax_cpu::device);
    &CPU
}

/// A GPU that works on this stream.
///
/// # Safety
/// `stream` must be one of that GPU's primary context, which lives as long as it is used here.
pub(crate) unsafe fn cuda(ordinal: usize, stream: usize) -> Result<&'static Device> {
    static GPUS: Kept<(usize, usize), Device> = Kept::new();
    // SAFETY: the caller vouches for the stream, and the device is never dropped.
    GPUS.get((ordinal, stream), || unsafe {
        gsmax_cuda::device_on_stream(ordinal, ptr::with_exposed_provenance_mut(stream))
    })
}

/// So many threads, or one for each core if that is 0. A forked process has lost its parent's.
pub(crate) fn threads(count: usize) -> Result<&'static ThreadPool> {
    static POOLS: Kept<(u32, usize), ThreadPool> = Kept::new();
    POOLS.get((process::id(), count), || {
        ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .map_err(|it| Error::Device(it.to_string()))
    })
}

/// Values that are made once and last as long as the process.
struct Kept<K, V: 'static>(Mutex<BTreeMap<K, &'static V>>);

impl<K: Ord, V> Kept<K, V> {
    const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<&'static V> {
        Ok(match self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key) {
            Entry::Occupied(entry) => entry.get(),
            Entry::Vacant(entry) => entry.insert(Box::leak(Box::new(make()?))),
        })
    }
}
