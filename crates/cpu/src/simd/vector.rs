//! What a vector can do, and how code is compiled with its instructions.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Sub};

/// The most lanes that any vector has.
pub(crate) const MAX_LANES: usize = 16;

/// Compiles a block with the instructions of a [`Vector`] type.
///
/// That reaches only code that is inlined into the block, so every function and closure that
/// handles vectors is `#[inline(always)]`.
macro_rules! vectorized {
    ($vector:ty, $body:expr) => {
        <$vector as $crate::simd::Vector>::enable(
            #[inline(always)]
            move || $body,
        )
    };
}
pub(crate) use vectorized;

/// A closure that is always inlined; see [`vectorized`].
macro_rules! inlined {
    ($($closure:tt)+) => {
        std::convert::identity(#[inline(always)] $($closure)+)
    };
}
pub(crate) use inlined;

/// A register of `f32`s. Comparisons with a NaN are false.
pub(crate) trait Vector:
    Copy
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    const NAME: &'static str;
    const LANES: usize;
    const REGISTERS: usize;

    /// A truth value for each lane.
    type Mask: Copy
        + Send
        + Sync
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;
    /// A source lane for each lane.
    type Shuffle: Copy + Send + Sync;
    /// Sixteen bits for each lane.
    type Halves: Copy;

    /// Calls `work` from a function that is compiled with this vector's instructions.
    fn enable<R>(work: impl FnOnce() -> R) -> R;

    fn splat(value: f32) -> Self;

    /// # Safety
    /// `LANES` values must be readable at `source`.
    unsafe fn read(source: *const f32) -> Self;
    /// # Safety
    /// `LANES` values must be writable at `target`.
    unsafe fn write(self, target: *mut f32);
    /// Loads up to `LANES` values, and fills up with zeros.
    fn load_part(source: &[f32]) -> Self;
    /// Stores as many lanes as fit.
    fn store_part(self, target: &mut [f32]);
    /// Loads `LANES` bytes as numbers.
    fn load_bytes(source: &[u8]) -> Self;
    /// Stores `LANES` whole numbers from 0 to 255.
    fn store_bytes(self, target: &mut [u8]);

    fn from_f16(halves: Self::Halves) -> Self;
    fn to_f16(self) -> Self::Halves;
    fn from_bf16(halves: Self::Halves) -> Self;
    fn to_bf16(self) -> Self::Halves;
    /// A quicker rounding for what was computed from `bf16`s alone. It sends ties away from zero, and
    /// relies on a NaN's low bits being clear.
    fn back_to_bf16(self) -> Self::Halves;

    /// `self * factor + addend`.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// `self` where it is greater, else `other`: a NaN survives only in `other`.
    fn max(self, other: Self) -> Self;
    /// `self` where it is less, else `other`.
    fn min(self, other: Self) -> Self;
    fn abs(self) -> Self;
    /// The number whose biased exponent is in the lowest bits of `self`, with a mantissa of 1.
    fn low_bits_as_exponent(self) -> Self;
    /// `floor(log2(self))`, for positive normal numbers.
    fn exponent(self) -> Self;
    /// `2^(self · factor)`, for products from -126 up. Beyond 100 it is only some number that large,
    /// or a NaN. A NaN passes through.
    fn exp2_of_product(self, factor: Self) -> Self;

    fn lt(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// One bit for each lane, from the lowest.
    fn bits(mask: Self::Mask) -> u32;

    /// Lane `i` will come from lane `sources[i]`.
    fn shuffle_from(sources: [u32; MAX_LANES]) -> Self::Shuffle;
    fn shuffle(self, shuffle: Self::Shuffle) -> Self;
    /// The even lanes and the odd ones. Each *block* of four has two of `self`, then two of `next`.
    fn unzip_lanes(self, next: Self) -> [Self; 2];
    /// The even blocks and the odd ones, of `self` followed by `next`.
    fn unzip_blocks(self, next: Self) -> [Self; 2];

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    /// Loads from the start of `source`; lanes past its end are zero.
    #[inline(always)]
    fn load(source: &[f32]) -> Self {
        if source.len() >= Self::LANES {
            // SAFETY: the slice is long enough.
            unsafe { Self::read(source.as_ptr()) }
        } else {
            Self::load_part(source)
        }
    }

    /// Stores at the start of `target`; lanes past its end are dropped.
    #[inline(always)]
    fn store(self, target: &mut [f32]) {
        if target.len() >= Self::LANES {
            // SAFETY: the slice is long enough.
            unsafe { self.write(target.as_mut_ptr()) }
        } else {
            self.store_part(target);
        }
    }

    /// Whether this processor has [`mul_add_pairs`](Self::mul_add_pairs).
    fn multiplies_pairs() -> bool {
        false
    }

    /// Adds two products to each lane of `addend`: `self` and `factor` hold pairs of `bf16`s.
    ///
    /// # Safety
    /// The processor must [multiply pairs](Self::multiplies_pairs).
    unsafe fn mul_add_pairs(self, _factor: Self, _addend: Self) -> Self {
        unreachable!("{} has no products of pairs", Self::NAME)
    }

    /// Whether there are instructions for the next two methods, whose lanes hold integers.
    const HAS_INTEGER_PAIRS: bool = false;

    /// Rounds `self` and `high` to 16-bit integers, and puts a pair of them in each lane.
    fn integer_pairs(self, _high: Self) -> Self {
        unreachable!("{} has no pairs of integers", Self::NAME)
    }

    /// Adds the two products of such pairs to each 32-bit integer of `addend`.
    ///
    /// # Safety
    /// For `FUSED`, the processor must [have that](Self::fuses_integer_pairs).
    unsafe fn mul_add_integer_pairs<const FUSED: bool>(self, _factor: Self, _addend: Self) -> Self {
        unreachable!("{} has no pairs of integers", Self::NAME)
    }

    /// The values of 32-bit integers.
    fn integers_as_floats(self) -> Self {
        unreachable!("{} has no pairs of integers", Self::NAME)
    }

    /// Whether this processor multiplies pairs of integers and adds them in one instruction.
    #[inline(always)]
    fn fuses_integer_pairs() -> bool {
        false
    }

    /// Whether this processor has [`mul_add_bytes`](Self::mul_add_bytes).
    fn multiplies_bytes() -> bool {
        false
    }

    /// Rounds four vectors to signed bytes, in an order of its own.
    fn bytes(_vectors: [Self; 4]) -> Self {
        unreachable!("{} has no products of bytes", Self::NAME)
    }

    /// Such bytes as the first factor of a product takes them, which on x86 is with 128 added.
    #[inline(always)]
    fn first_factor(self) -> Self {
        self
    }

    /// Adds four products of bytes to each 32-bit integer of `addend`.
    ///
    /// # Safety
    /// The processor must [multiply bytes](Self::multiplies_bytes).
    unsafe fn mul_add_bytes(self, _factor: Self, _addend: Self) -> Self {
        unreachable!("{} has no products of bytes", Self::NAME)
    }

    /// As [`exp2_of_product`](Self::exp2_of_product), but only within about 1e-4.
    #[inline(always)]
    fn rough_exp2_of_product(self, factor: Self) -> Self {
        self.exp2_of_product(factor)
    }

    /// True for a NaN, too.
    #[inline(always)]
    fn not_lt(self, other: Self) -> Self::Mask {
        !self.lt(other)
    }

    /// `self` where `mask` holds, and zero elsewhere.
    #[inline(always)]
    fn only(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, Self::zero())
    }

    #[inline(always)]
    fn is_nan(self) -> Self::Mask {
        !self.eq(self)
    }

    /// Where `self` replaces an earlier `leader` in a search for the first NaN or first maximum.
    #[inline(always)]
    fn beats(self, leader: Self) -> Self::Mask {
        leader.lt(self) | (self.is_nan() & leader.eq(leader))
    }
}
