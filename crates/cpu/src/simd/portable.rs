//! Four lanes in plain Rust, which the compiler maps to SSE2 or whatever there is.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Sub};

use gsmax_core::{bf16, f16};
use half::slice::HalfFloatSliceExt;

use super::math::{EXP2, ROUGH_EXP2, exp2_by_polynomial};
use super::{MAX_LANES, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Portable([f32; 4]);

/// All ones or all zeros in each lane, as vector comparisons give them.
#[derive(Clone, Copy)]
pub(super) struct Mask([u32; 4]);

#[inline(always)]
fn lanes<T>(lane: impl Fn(usize) -> T) -> [T; 4] {
    [lane(0), lane(1), lane(2), lane(3)]
}

macro_rules! lanewise {
    ($wrapper:ident: $($trait:ident $method:ident),+) => {$(
        impl $trait for $wrapper {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(lanes(|i| self.0[i].$method(other.0[i])))
            }
        }
    )+};
}
lanewise!(Portable: Add add, Sub sub, Mul mul, Div div);
lanewise!(Mask: BitAnd bitand, BitOr bitor);

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(lanes(|i| !self.0[i]))
    }
}

impl Vector for Portable {
    const NAME: &'static str = "portable";
    const LANES: usize = 4;
    const REGISTERS: usize = 16;

    type Mask = Mask;
    type Shuffle = [u32; 4];
    type Halves = [u16; 4];

    #[inline(never)]
    fn enable<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([value; 4])
    }

    #[inline(always)]
    unsafe fn read(source: *const f32) -> Self {
        // SAFETY: the caller vouches for the memory.
        Self(unsafe { source.cast::<[f32; 4]>().read() })
    }

    #[inline(always)]
    unsafe fn write(self, target: *mut f32) {
        // SAFETY: the caller vouches for the memory.
        unsafe { target.cast::<[f32; 4]>().write(self.0) }
    }

    #[cold]
    fn load_part(source: &[f32]) -> Self {
        Self(lanes(|i| source.get(i).copied().unwrap_or(0.0)))
    }

    #[cold]
    fn store_part(self, target: &mut [f32]) {
        target.iter_mut().zip(self.0).for_each(|(target, lane)| *target = lane);
    }

    #[inline(always)]
    fn load_bytes(source: &[u8]) -> Self {
        Self(lanes(|i| source[i].into()))
    }

    #[inline(always)]
    fn store_bytes(self, target: &mut [u8]) {
        target[..4].copy_from_slice(&lanes(|i| self.0[i] as u8));
    }

    // Both ways choose between an instruction and a long fallback, which no kernel should inline.
    #[inline(never)]
    fn from_f16(halves: [u16; 4]) -> Self {
        let mut wide = [0.0; 4];
        halves.map(f16::from_bits).convert_to_f32_slice(&mut wide);
        Self(wide)
    }

    #[inline(never)]
    fn to_f16(self) -> [u16; 4] {
        let mut halves = [f16::ZERO; 4];
        halves.convert_from_f32_slice(&self.0);
        halves.map(f16::to_bits)
    }

    #[inline(always)]
    fn from_bf16(halves: [u16; 4]) -> Self {
        Self(lanes(|i| f32::from_bits(u32::from(halves[i]) << 16)))
    }

    #[inline(always)]
    fn to_bf16(self) -> [u16; 4] {
        lanes(|i| bf16::from_f32(self.0[i]).to_bits())
    }

    #[inline(always)]
    fn back_to_bf16(self) -> [u16; 4] {
        lanes(|i| (self.0[i].to_bits().wrapping_add(0x8000) >> 16) as u16)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        // Where there is no such instruction, a fused product is a slow library call.
        self * factor + addend
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(lanes(|i| if self.0[i] > other.0[i] { self.0[i] } else { other.0[i] }))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(lanes(|i| if self.0[i] < other.0[i] { self.0[i] } else { other.0[i] }))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(lanes(|i| self.0[i].abs()))
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(lanes(|i| f32::from_bits(self.0[i].to_bits() << 23)))
    }

    #[inline(always)]
    fn exponent(self) -> Self {
        Self(lanes(|i| ((self.0[i].to_bits() >> 23) as i32 - 127) as f32))
    }

    #[inline(always)]
    fn exp2_of_product(self, factor: Self) -> Self {
        exp2_by_polynomial(self, factor, EXP2)
    }

    #[inline(always)]
    fn rough_exp2_of_product(self, factor: Self) -> Self {
        exp2_by_polynomial(self, factor, ROUGH_EXP2)
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Mask {
        Mask(lanes(|i| u32::from(self.0[i] < other.0[i]).wrapping_neg()))
    }

    #[inline(always)]
    fn eq(self, other: Self) -> Mask {
        Mask(lanes(|i| u32::from(self.0[i] == other.0[i]).wrapping_neg()))
    }

    #[inline(always)]
    fn select(Mask(mask): Mask, yes: Self, no: Self) -> Self {
        Self(lanes(|i| f32::from_bits(yes.0[i].to_bits() & mask[i] | no.0[i].to_bits() & !mask[i])))
    }

    #[inline(always)]
    fn bits(mask: Mask) -> u32 {
        lanes(|i| mask.0[i] & 1 << i).into_iter().sum()
    }

    #[inline(always)]
    fn shuffle_from(sources: [u32; MAX_LANES]) -> [u32; 4] {
        lanes(|i| sources[i])
    }

    #[inline(always)]
    fn shuffle(self, shuffle: [u32; 4]) -> Self {
        Self(lanes(|i| self.0[shuffle[i] as usize % 4]))
    }

    #[inline(always)]
    fn unzip_lanes(self, next: Self) -> [Self; 2] {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, next.0);
        [Self([a, c, e, g]), Self([b, d, f, h])]
    }

    #[inline(always)]
    fn unzip_blocks(self, next: Self) -> [Self; 2] {
        [self, next]
    }
}
