//! GSMax and training kernels for the CPU.
//!
//! Every kernel is written once over an abstract vector, and compiled for AVX-512, for AVX2 with
//! FMA, and for any other processor. Sums are split by shape, never by thread, so any number of
//! threads gives the same bits.

mod backend;
mod blocks;
mod columns;
mod convert;
mod elementwise;
mod grouped;
mod memory;
mod ops;
mod parallel;
mod peak;
mod planar;
mod product;
mod simd;

use gsmax_core::Device;

#[doc(hidden)]
pub use self::memory::ask_for_huge_pages;

/// The CPU, with the widest vectors that it has. Ops run on the current rayon pool.
pub fn device() -> Device {
    variants().swap_remove(0).1
}

/// A device for each instruction set that this processor has, the fastest first.
#[doc(hidden)]
pub fn variants() -> Vec<(&'static str, Device)> {
    simd::for_supported()
}
