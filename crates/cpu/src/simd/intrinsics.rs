//! Macros that wrap a processor's intrinsics.

/// Implements binary operators for a wrapper around a register.
macro_rules! operators {
    ($wrapper:ident: $($trait:ident $method:ident $intrinsic:ident),+) => {$(
        impl std::ops::$trait for $wrapper {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(supported!($intrinsic(self.0, other.0)))
            }
        }
    )+};
}

/// Calls intrinsics that touch no memory.
macro_rules! supported {
    ($call:expr) => {
        // SAFETY: a vector type is used only once its instructions have been detected.
        unsafe { $call }
    };
}
pub(super) use {operators, supported};
