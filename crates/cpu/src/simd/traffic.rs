//! Hints for tensors that exceed the caches. Other processors than x86-64 do without them.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute_copy};

use super::Vector;
use super::stored::Stored;

/// An output of this many bytes would leave the caches before anything read it.
pub(crate) const STREAMED_FROM: usize = 32 << 20;

/// The processor's own prefetcher stops at the end of a page.
pub(crate) const PAGE: usize = 4096;

/// Starts to load the cache line one page after `address`, which need not be valid. It goes to the
/// second-level cache, which can wait for more lines at once than the first.
#[inline(always)]
pub(crate) fn prefetch_ahead<T>(address: *const T) {
    prefetch_for_later(address.wrapping_byte_add(PAGE));
}

/// Starts to load a cache line, which need not be valid.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}

/// As [`prefetch`], but only as far as the second-level cache.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch_for_later<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
}

/// Stores a whole vector past the caches, which saves reading the line that it overwrites.
///
/// # Safety
/// `target` must start at a multiple of the stored size, and [`end_streams`] must be called on this
/// thread before anything else accesses it.
#[inline(always)]
pub(crate) unsafe fn stream<V: Vector, T: Stored>(packed: T::Packed<V>, target: &mut [T]) {
    #[cfg(target_arch = "x86_64")]
    {
        let (packed, address) = (&packed, target[..V::LANES].as_mut_ptr());
        // SAFETY: the target is aligned and as large, and a vector of that size has the store.
        unsafe {
            match size_of_val(packed) {
                64 => return _mm512_stream_si512(address.cast(), transmute_copy(packed)),
                32 => return _mm256_stream_si256(address.cast(), transmute_copy(packed)),
                16 => return _mm_stream_si128(address.cast(), transmute_copy(packed)),
                _ => {}
            }
        }
    }
    T::store_packed::<V>(packed, target);
}

/// Orders this thread's [`stream`]s before its later accesses.
#[inline(always)]
pub(crate) fn end_streams() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE.
    unsafe {
        _mm_sfence();
    }
}
