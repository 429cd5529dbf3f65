//! The vector that kernels are written over.
//!
//! The types that implement it are private, and only [`for_supported`] names them. So code
//! that is generic over a [`Vector`] runs only on a processor that has its instructions.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod intrinsics;
pub(crate) mod math;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(not(target_arch = "aarch64"))]
mod portable;
pub(crate) mod stored;
pub(crate) mod traffic;
pub(crate) mod transpose;
mod vector;

pub(crate) use self::vector::{MAX_LANES, Vector, inlined, vectorized};

/// Something that can be made for any type of vector.
pub(crate) trait ForVector {
    fn new<V: Vector>() -> Self;
}

/// One for each vector that this processor has, the widest first.
pub(crate) fn for_supported<T: ForVector>() -> Vec<T> {
    let made = [
        #[cfg(target_arch = "x86_64")]
        avx512::is_supported().then(T::new::<avx512::Avx512>),
        #[cfg(target_arch = "x86_64")]
        avx2::is_supported().then(T::new::<avx2::Avx2>),
        #[cfg(target_arch = "aarch64")]
        Some(T::new::<neon::Neon>()),
        #[cfg(not(target_arch = "aarch64"))]
        Some(T::new::<portable::Portable>()),
    ];
    made.into_iter().flatten().collect()
}
