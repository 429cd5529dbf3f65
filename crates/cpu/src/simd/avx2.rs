//! Eight lanes of AVX2, with FMA.

use std::arch::x86_64::*;
use std::ops::Not;

use super::intrinsics::{dot, operators, supported};
use super::math::{EXP2, ROUGH_EXP2, exp2_by_polynomial};
use super::{MAX_LANES, Vector};

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("f16c")
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Avx2(__m256);

operators!(Avx2: Add add _mm256_add_ps, Sub sub _mm256_sub_ps);
operators!(Avx2: Mul mul _mm256_mul_ps, Div div _mm256_div_ps);

#[derive(Clone, Copy)]
pub(super) struct Mask(__m256);

operators!(Mask: BitAnd bitand _mm256_and_ps, BitOr bitor _mm256_or_ps);

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(supported!(_mm256_xor_ps(self.0, _mm256_castsi256_ps(_mm256_set1_epi32(-1)))))
    }
}

#[inline(always)]
fn first_lanes(count: usize) -> __m256i {
    let count = count.min(Avx2::LANES) as i32;
    let lanes = bytemuck::cast([0i32, 1, 2, 3, 4, 5, 6, 7]);
    supported!(_mm256_cmpgt_epi32(_mm256_set1_epi32(count), lanes))
}

impl Vector for Avx2 {
    const NAME: &'static str = "avx2";
    const LANES: usize = 8;
    const REGISTERS: usize = 16;

    type Mask = Mask;
    type Shuffle = __m256i;
    type Halves = __m128i;

    #[inline(always)]
    fn enable<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn call<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        supported!(call(work))
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(supported!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    unsafe fn read(source: *const f32) -> Self {
        // SAFETY: the caller vouches for the memory.
        Self(unsafe { _mm256_loadu_ps(source) })
    }

    #[inline(always)]
    unsafe fn write(self, target: *mut f32) {
        // SAFETY: the caller vouches for the memory.
        unsafe { _mm256_storeu_ps(target, self.0) }
    }

    #[inline(always)]
    fn load_part(source: &[f32]) -> Self {
        // SAFETY: the mask keeps the access inside the slice.
        Self(unsafe { _mm256_maskload_ps(source.as_ptr(), first_lanes(source.len())) })
    }

    #[inline(always)]
    fn store_part(self, target: &mut [f32]) {
        // SAFETY: the mask keeps the access inside the slice.
        unsafe { _mm256_maskstore_ps(target.as_mut_ptr(), first_lanes(target.len()), self.0) }
    }

    #[inline(always)]
    fn load_bytes(source: &[u8]) -> Self {
        let bytes = bytemuck::pod_read_unaligned(&source[..Self::LANES]);
        Self(supported!(_mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(bytes)))))
    }

    #[inline(always)]
    fn store_bytes(self, target: &mut [u8]) {
        let [low, high]: [__m128i; 2] = bytemuck::cast(supported!(_mm256_cvttps_epi32(self.0)));
        let words = supported!(_mm_packus_epi32(low, high));
        let bytes = supported!(_mm_cvtsi128_si64(_mm_packus_epi16(words, words)));
        target[..Self::LANES].copy_from_slice(&bytes.to_le_bytes());
    }

    #[inline(always)]
    fn from_f16(halves: __m128i) -> Self {
        Self(supported!(_mm256_cvtph_ps(halves)))
    }

    #[inline(always)]
    fn to_f16(self) -> __m128i {
        supported!(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(self.0))
    }

    #[inline(always)]
    fn from_bf16(halves: __m128i) -> Self {
        Self(bytemuck::cast(supported!(_mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(halves)))))
    }

    #[inline(always)]
    fn to_bf16(self) -> __m128i {
        supported!({
            let bits = _mm256_castps_si256(self.0);
            let odd = _mm256_and_si256(_mm256_srli_epi32::<16>(bits), _mm256_set1_epi32(1));
            let rounded = _mm256_add_epi32(bits, _mm256_add_epi32(odd, _mm256_set1_epi32(0x7fff)));
            let quiet = _mm256_or_si256(bits, _mm256_set1_epi32(0x40_0000));
            let rounded = _mm256_blendv_epi8(quiet, rounded, bytemuck::cast(self.eq(self).0));
            let [low, high]: [__m128i; 2] = bytemuck::cast(_mm256_srli_epi32::<16>(rounded));
            _mm_packus_epi32(low, high)
        })
    }

    #[inline(always)]
    fn back_to_bf16(self) -> __m128i {
        let high_halves = bytemuck::cast([0x0f0e_0b0a_0706_0302u64; 4]);
        supported!({
            let rounded = _mm256_add_epi32(bytemuck::cast(self.0), _mm256_set1_epi32(0x8000));
            let [low, high]: [__m128i; 2] =
                bytemuck::cast(_mm256_shuffle_epi8(rounded, high_halves));
            _mm_blend_epi32::<0b1100>(low, high)
        })
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(supported!(_mm256_fmadd_ps(self.0, factor.0, addend.0)))
    }

    const HAS_INTEGER_PAIRS: bool = true;

    #[inline(always)]
    fn integer_pairs(self, high: Self) -> Self {
        supported!({
            let (low, high) = (_mm256_cvtps_epi32(self.0), _mm256_cvtps_epi32(high.0));
            let high = _mm256_slli_epi32::<16>(high);
            Self(bytemuck::cast(_mm256_blend_epi16::<0xaa>(low, high)))
        })
    }

    #[inline(always)]
    unsafe fn mul_add_integer_pairs<const FUSED: bool>(self, factor: Self, addend: Self) -> Self {
        if FUSED {
            // SAFETY: the caller vouches for the instruction.
            return unsafe {
                dot!("avx2", ymm_reg: __m256, "{{vex}} vpdpwssd {}, {}, {}", addend, self, factor)
            };
        }
        let products =
            supported!(_mm256_madd_epi16(bytemuck::cast(self.0), bytemuck::cast(factor.0)));
        Self(bytemuck::cast(supported!(_mm256_add_epi32(bytemuck::cast(addend.0), products))))
    }

    #[inline(always)]
    fn integers_as_floats(self) -> Self {
        Self(supported!(_mm256_cvtepi32_ps(bytemuck::cast(self.0))))
    }

    fn fuses_integer_pairs() -> bool {
        is_x86_feature_detected!("avxvnni")
    }

    fn multiplies_bytes() -> bool {
        Self::fuses_integer_pairs()
    }

    #[inline(always)]
    fn bytes([a, b, c, d]: [Self; 4]) -> Self {
        supported!({
            let low = _mm256_packs_epi32(_mm256_cvtps_epi32(a.0), _mm256_cvtps_epi32(b.0));
            let high = _mm256_packs_epi32(_mm256_cvtps_epi32(c.0), _mm256_cvtps_epi32(d.0));
            Self(_mm256_castsi256_ps(_mm256_packs_epi16(low, high)))
        })
    }

    #[inline(always)]
    fn first_factor(self) -> Self {
        Self(supported!(_mm256_xor_ps(self.0, _mm256_castsi256_ps(_mm256_set1_epi8(i8::MIN)))))
    }

    #[inline(always)]
    unsafe fn mul_add_bytes(self, factor: Self, addend: Self) -> Self {
        // SAFETY: the caller vouches for the instruction.
        unsafe {
            dot!("avx2", ymm_reg: __m256, "{{vex}} vpdpbusd {}, {}, {}", addend, self, factor)
        }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(supported!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(supported!(_mm256_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(supported!(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)))
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(bytemuck::cast(supported!(_mm256_slli_epi32::<23>(bytemuck::cast(self.0)))))
    }

    #[inline(always)]
    fn exponent(self) -> Self {
        let biased = supported!(_mm256_srli_epi32::<23>(_mm256_castps_si256(self.0)));
        Self(supported!(_mm256_cvtepi32_ps(biased))) - Self::splat(127.0)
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
        Mask(supported!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn not_lt(self, other: Self) -> Mask {
        Mask(supported!(_mm256_cmp_ps::<_CMP_NLT_UQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn eq(self, other: Self) -> Mask {
        Mask(supported!(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn select(mask: Mask, yes: Self, no: Self) -> Self {
        Self(supported!(_mm256_blendv_ps(no.0, yes.0, mask.0)))
    }

    #[inline(always)]
    fn only(self, mask: Mask) -> Self {
        Self(supported!(_mm256_and_ps(self.0, mask.0)))
    }

    #[inline(always)]
    fn bits(mask: Mask) -> u32 {
        supported!(_mm256_movemask_ps(mask.0)) as u32
    }

    #[inline(always)]
    fn shuffle_from(sources: [u32; MAX_LANES]) -> __m256i {
        bytemuck::cast::<_, [__m256i; 2]>(sources)[0]
    }

    #[inline(always)]
    fn shuffle(self, shuffle: __m256i) -> Self {
        Self(supported!(_mm256_permutevar8x32_ps(self.0, shuffle)))
    }

    #[inline(always)]
    fn unzip_lanes(self, next: Self) -> [Self; 2] {
        supported!([
            Self(_mm256_shuffle_ps::<0b10_00_10_00>(self.0, next.0)),
            Self(_mm256_shuffle_ps::<0b11_01_11_01>(self.0, next.0))
        ])
    }

    #[inline(always)]
    fn unzip_blocks(self, next: Self) -> [Self; 2] {
        supported!([
            Self(_mm256_permute2f128_ps::<0x20>(self.0, next.0)),
            Self(_mm256_permute2f128_ps::<0x31>(self.0, next.0))
        ])
    }
}
