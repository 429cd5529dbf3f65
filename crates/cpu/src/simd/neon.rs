//! Four lanes of NEON, which every 64-bit ARM processor has.

use std::arch::aarch64::*;
use std::ops::Not;

use super::intrinsics::{dot, operators, supported};
use super::math::{EXP2, ROUGH_EXP2, exp2_by_polynomial};
use super::{MAX_LANES, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Neon(float32x4_t);

operators!(Neon: Add add vaddq_f32, Sub sub vsubq_f32, Mul mul vmulq_f32, Div div vdivq_f32);

#[derive(Clone, Copy)]
pub(super) struct Mask(uint32x4_t);

operators!(Mask: BitAnd bitand vandq_u32, BitOr bitor vorrq_u32);

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(supported!(vmvnq_u32(self.0)))
    }
}

impl Neon {
    #[inline(always)]
    fn from_bits(bits: uint32x4_t) -> Self {
        Self(supported!(vreinterpretq_f32_u32(bits)))
    }

    #[inline(always)]
    fn to_bits(self) -> uint32x4_t {
        supported!(vreinterpretq_u32_f32(self.0))
    }
}

impl Vector for Neon {
    const NAME: &'static str = "neon";
    const LANES: usize = 4;
    const REGISTERS: usize = 32;

    type Mask = Mask;
    /// A source byte for each byte.
    type Shuffle = uint8x16_t;
    type Halves = uint16x4_t;

    #[inline(never)]
    fn enable<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(supported!(vdupq_n_f32(value)))
    }

    #[inline(always)]
    unsafe fn read(source: *const f32) -> Self {
        // SAFETY: the caller vouches for the memory.
        Self(unsafe { vld1q_f32(source) })
    }

    #[inline(always)]
    unsafe fn write(self, target: *mut f32) {
        // SAFETY: the caller vouches for the memory.
        unsafe { vst1q_f32(target, self.0) }
    }

    #[cold]
    fn load_part(source: &[f32]) -> Self {
        Self::load(&[0, 1, 2, 3].map(|lane| source.get(lane).copied().unwrap_or(0.0)))
    }

    #[cold]
    fn store_part(self, target: &mut [f32]) {
        let mut lanes = [0.0; 4];
        self.store(&mut lanes);
        target.iter_mut().zip(lanes).for_each(|(target, lane)| *target = lane);
    }

    #[inline(always)]
    fn load_bytes(source: &[u8]) -> Self {
        let bytes: u32 = bytemuck::pod_read_unaligned(&source[..Self::LANES]);
        Self(supported!(vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(bytes.into())))))))
    }

    #[inline(always)]
    fn store_bytes(self, target: &mut [u8]) {
        let bytes = supported!({
            let words = vqmovn_u32(vcvtq_u32_f32(self.0));
            vget_lane_u32::<0>(vreinterpret_u32_u8(vqmovn_u16(vcombine_u16(words, words))))
        });
        target[..Self::LANES].copy_from_slice(&bytes.to_le_bytes());
    }

    #[inline(always)]
    fn from_f16(halves: uint16x4_t) -> Self {
        Self(supported!(vcvt_f32_f16(vreinterpret_f16_u16(halves))))
    }

    #[inline(always)]
    fn to_f16(self) -> uint16x4_t {
        supported!(vreinterpret_u16_f16(vcvt_f16_f32(self.0)))
    }

    #[inline(always)]
    fn from_bf16(halves: uint16x4_t) -> Self {
        Self::from_bits(supported!(vshll_n_u16::<16>(halves)))
    }

    #[inline(always)]
    fn to_bf16(self) -> uint16x4_t {
        let (bits, is_number) = (self.to_bits(), self.eq(self).0);
        supported!({
            let odd = vandq_u32(vshrq_n_u32::<16>(bits), vdupq_n_u32(1));
            let rounded = vaddq_u32(bits, vaddq_u32(odd, vdupq_n_u32(0x7fff)));
            let quiet = vorrq_u32(bits, vdupq_n_u32(0x40_0000));
            vshrn_n_u32::<16>(vbslq_u32(is_number, rounded, quiet))
        })
    }

    #[inline(always)]
    fn back_to_bf16(self) -> uint16x4_t {
        supported!(vrshrn_n_u32::<16>(self.to_bits()))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(supported!(vfmaq_f32(addend.0, self.0, factor.0)))
    }

    // NEON's own maxima keep a NaN from both sides, or from neither.
    fn multiplies_bytes() -> bool {
        std::arch::is_aarch64_feature_detected!("dotprod")
    }

    #[inline(always)]
    fn bytes([a, b, c, d]: [Self; 4]) -> Self {
        supported!({
            let low = vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(a.0)), vcvtnq_s32_f32(b.0));
            let high = vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(c.0)), vcvtnq_s32_f32(d.0));
            Self(vreinterpretq_f32_s8(vqmovn_high_s16(vqmovn_s16(low), high)))
        })
    }

    #[inline(always)]
    unsafe fn mul_add_bytes(self, factor: Self, addend: Self) -> Self {
        // SAFETY: the caller vouches for the instruction.
        unsafe {
            dot!("neon", vreg: float32x4_t, ".arch_extension dotprod\nsdot {:v}.4s, {:v}.16b, {:v}.16b", addend, self, factor)
        }
    }

    #[inline(always)]
    fn integers_as_floats(self) -> Self {
        Self(supported!(vcvtq_f32_s32(vreinterpretq_s32_f32(self.0))))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(other.lt(self), self, other)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(self.lt(other), self, other)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(supported!(vabsq_f32(self.0)))
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self::from_bits(supported!(vshlq_n_u32::<23>(self.to_bits())))
    }

    #[inline(always)]
    fn exponent(self) -> Self {
        Self(supported!(vcvtq_f32_u32(vshrq_n_u32::<23>(self.to_bits())))) - Self::splat(127.0)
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
        Mask(supported!(vcltq_f32(self.0, other.0)))
    }

    #[inline(always)]
    fn eq(self, other: Self) -> Mask {
        Mask(supported!(vceqq_f32(self.0, other.0)))
    }

    #[inline(always)]
    fn select(mask: Mask, yes: Self, no: Self) -> Self {
        Self(supported!(vbslq_f32(mask.0, yes.0, no.0)))
    }

    #[inline(always)]
    fn only(self, mask: Mask) -> Self {
        Self::from_bits(supported!(vandq_u32(self.to_bits(), mask.0)))
    }

    #[inline(always)]
    fn bits(mask: Mask) -> u32 {
        supported!(vaddvq_u32(vandq_u32(mask.0, bytemuck::cast([1u32, 2, 4, 8]))))
    }

    #[inline(always)]
    fn shuffle_from(sources: [u32; MAX_LANES]) -> uint8x16_t {
        bytemuck::cast([0, 1, 2, 3].map(|lane| sources[lane] % 4 * 0x0404_0404 + 0x0302_0100))
    }

    #[inline(always)]
    fn shuffle(self, shuffle: uint8x16_t) -> Self {
        Self(supported!(vreinterpretq_f32_u8(vqtbl1q_u8(vreinterpretq_u8_f32(self.0), shuffle))))
    }

    #[inline(always)]
    fn unzip_lanes(self, next: Self) -> [Self; 2] {
        supported!([Self(vuzp1q_f32(self.0, next.0)), Self(vuzp2q_f32(self.0, next.0))])
    }

    #[inline(always)]
    fn unzip_blocks(self, next: Self) -> [Self; 2] {
        [self, next]
    }
}
