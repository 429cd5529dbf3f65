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

/// Adds products to `$sum` by an instruction that not every processor with this vector has. Its intrinsic
/// would be inlined only into a second copy of every kernel.
///
/// # Safety
/// The processor must have the instruction.
macro_rules! dot {
    ($feature:literal, $class:ident: $type:ty, $instruction:literal, $sum:expr, $a:expr, $b:expr) => {{
        #[inline]
        #[target_feature(enable = $feature)]
        unsafe fn dot(mut sum: $type, a: $type, b: $type) -> $type {
            // SAFETY: the caller vouches for the instruction, which touches only these registers.
            unsafe {
                std::arch::asm!(
                    $instruction,
                    inout($class) sum, in($class) a, in($class) b,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            sum
        }
        Self(dot($sum.0, $a.0, $b.0))
    }};
}
pub(super) use {dot, operators, supported};
