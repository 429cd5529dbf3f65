//! Sixteen lanes of AVX-512.

use std::arch::x86_64::*;

use super::intrinsics::{dot, operators, supported};
use super::math::polynomial;
use super::{MAX_LANES, Vector};

/// `2^(i / 32)`.
const ROOTS_OF_TWO: [f32; 32] = {
    let (mut roots, mut root, mut index) = ([0.0; 32], 1.0, 0);
    while index < 32 {
        roots[index] = root as f32;
        (root, index) = (root * 1.0218971486541166, index + 1);
    }
    roots
};

/// `2^x` from -1/64 to 1/64, within 6e-8. Exact at 0.
const EXP2_NEAR_ZERO: [f32; 3] = [1.0, 0.6931573, 0.2402265];

/// `2^x` from 0 to 1, with the least largest relative error, which is 8.6e-5. Exact at 0.
const ROUGH_EXP2_OF_FRACTION: [f32; 4] = [1.0, 0.695_116_8, 0.22764498, 0.07706705];

/// For each of sixteen lanes, the index of its upper 16 bits.
const UPPER_HALVES: [u16; 32] = {
    let (mut indices, mut lane) = ([0; 32], 0);
    while lane < 16 {
        indices[lane] = 2 * lane as u16 + 1;
        lane += 1;
    }
    indices
};

pub(super) fn is_supported() -> bool {
    super::avx2::is_supported()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Avx512(__m512);

operators!(Avx512: Add add _mm512_add_ps, Sub sub _mm512_sub_ps);
operators!(Avx512: Mul mul _mm512_mul_ps, Div div _mm512_div_ps);

#[inline(always)]
fn first_lanes(count: usize) -> __mmask16 {
    ((1u32 << count.min(Avx512::LANES)) - 1) as __mmask16
}

impl Vector for Avx512 {
    const NAME: &'static str = "avx512";
    const LANES: usize = 16;
    const REGISTERS: usize = 32;

    type Mask = __mmask16;
    type Shuffle = __m512i;
    type Halves = __m256i;

    #[inline(always)]
    fn enable<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        fn call<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        supported!(call(work))
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(supported!(_mm512_set1_ps(value)))
    }

    #[inline(always)]
    unsafe fn read(source: *const f32) -> Self {
        // SAFETY: the caller vouches for the memory.
        Self(unsafe { _mm512_loadu_ps(source) })
    }

    #[inline(always)]
    unsafe fn write(self, target: *mut f32) {
        // SAFETY: the caller vouches for the memory.
        unsafe { _mm512_storeu_ps(target, self.0) }
    }

    #[inline(always)]
    fn load_part(source: &[f32]) -> Self {
        // SAFETY: the mask keeps the access inside the slice.
        Self(unsafe { _mm512_maskz_loadu_ps(first_lanes(source.len()), source.as_ptr()) })
    }

    #[inline(always)]
    fn store_part(self, target: &mut [f32]) {
        // SAFETY: the mask keeps the access inside the slice.
        unsafe { _mm512_mask_storeu_ps(target.as_mut_ptr(), first_lanes(target.len()), self.0) }
    }

    #[inline(always)]
    fn load_bytes(source: &[u8]) -> Self {
        let bytes = bytemuck::pod_read_unaligned(&source[..Self::LANES]);
        Self(supported!(_mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(bytes))))
    }

    #[inline(always)]
    fn store_bytes(self, target: &mut [u8]) {
        let bytes = supported!(_mm512_cvtepi32_epi8(_mm512_cvttps_epi32(self.0)));
        target[..Self::LANES].copy_from_slice(bytemuck::bytes_of(&bytes));
    }

    #[inline(always)]
    fn from_f16(halves: __m256i) -> Self {
        Self(supported!(_mm512_cvtph_ps(halves)))
    }

    #[inline(always)]
    fn to_f16(self) -> __m256i {
        supported!(_mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(self.0))
    }

    #[inline(always)]
    fn from_bf16(halves: __m256i) -> Self {
        let bits = supported!(_mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(halves)));
        Self(supported!(_mm512_castsi512_ps(bits)))
    }

    #[inline(always)]
    fn to_bf16(self) -> __m256i {
        supported!({
            let bits = _mm512_castps_si512(self.0);
            let is_odd = _mm512_test_epi32_mask(bits, _mm512_set1_epi32(0x1_0000));
            let half = _mm512_mask_blend_epi32(
                is_odd,
                _mm512_set1_epi32(0x7fff),
                _mm512_set1_epi32(0x8000),
            );
            let rounded = _mm512_add_epi32(bits, half);
            let quiet = _mm512_set1_epi32(0x40_0000);
            let rounded = _mm512_mask_or_epi32(rounded, self.is_nan(), bits, quiet);
            _mm512_cvtepi32_epi16(_mm512_srli_epi32::<16>(rounded))
        })
    }

    #[inline(always)]
    fn back_to_bf16(self) -> __m256i {
        supported!({
            let rounded = _mm512_add_epi32(_mm512_castps_si512(self.0), _mm512_set1_epi32(0x8000));
            _mm512_castsi512_si256(_mm512_permutexvar_epi16(bytemuck::cast(UPPER_HALVES), rounded))
        })
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(supported!(_mm512_fmadd_ps(self.0, factor.0, addend.0)))
    }

    fn multiplies_pairs() -> bool {
        is_x86_feature_detected!("avx512bf16")
    }

    #[inline(always)]
    unsafe fn mul_add_pairs(self, factor: Self, addend: Self) -> Self {
        // SAFETY: the caller vouches for the instruction.
        unsafe { dot!("avx512f", zmm_reg: __m512, "vdpbf16ps {}, {}, {}", addend, self, factor) }
    }

    const HAS_INTEGER_PAIRS: bool = true;

    #[inline(always)]
    fn integer_pairs(self, high: Self) -> Self {
        supported!({
            let (low, high) = (_mm512_cvtps_epi32(self.0), _mm512_cvtps_epi32(high.0));
            let high = _mm512_slli_epi32::<16>(high);
            Self(_mm512_castsi512_ps(_mm512_mask_blend_epi16(0xaaaa_aaaa, low, high)))
        })
    }

    #[inline(always)]
    unsafe fn mul_add_integer_pairs<const FUSED: bool>(self, factor: Self, addend: Self) -> Self {
        if FUSED {
            // SAFETY: the caller vouches for the instruction.
            return unsafe {
                dot!("avx512f", zmm_reg: __m512, "vpdpwssd {}, {}, {}", addend, self, factor)
            };
        }
        let products = supported!(_mm512_madd_epi16(
            _mm512_castps_si512(self.0),
            _mm512_castps_si512(factor.0)
        ));
        Self(supported!(_mm512_castsi512_ps(_mm512_add_epi32(
            _mm512_castps_si512(addend.0),
            products
        ))))
    }

    #[inline(always)]
    fn integers_as_floats(self) -> Self {
        Self(supported!(_mm512_cvtepi32_ps(_mm512_castps_si512(self.0))))
    }

    fn fuses_integer_pairs() -> bool {
        is_x86_feature_detected!("avx512vnni")
    }

    fn multiplies_bytes() -> bool {
        Self::fuses_integer_pairs()
    }

    #[inline(always)]
    fn bytes([a, b, c, d]: [Self; 4]) -> Self {
        supported!({
            let low = _mm512_packs_epi32(_mm512_cvtps_epi32(a.0), _mm512_cvtps_epi32(b.0));
            let high = _mm512_packs_epi32(_mm512_cvtps_epi32(c.0), _mm512_cvtps_epi32(d.0));
            Self(_mm512_castsi512_ps(_mm512_packs_epi16(low, high)))
        })
    }

    #[inline(always)]
    fn first_factor(self) -> Self {
        Self(supported!(_mm512_xor_ps(self.0, _mm512_castsi512_ps(_mm512_set1_epi8(i8::MIN)))))
    }

    #[inline(always)]
    unsafe fn mul_add_bytes(self, factor: Self, addend: Self) -> Self {
        // SAFETY: the caller vouches for the instruction.
        unsafe { dot!("avx512f", zmm_reg: __m512, "vpdpbusd {}, {}, {}", addend, self, factor) }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(supported!(_mm512_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(supported!(_mm512_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(supported!(_mm512_abs_ps(self.0)))
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(supported!(_mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(self.0)))))
    }

    #[inline(always)]
    fn exponent(self) -> Self {
        Self(supported!(_mm512_getexp_ps(self.0)))
    }

    /// With a table in two registers, a quadratic is enough.
    #[inline(always)]
    fn exp2_of_product(self, factor: Self) -> Self {
        // Adding this rounds to thirty-seconds, which then fill the lowest bits.
        let rounder = Self::splat((3 << 17) as f32);
        let shifted = self.mul_add(factor, rounder);
        let rounded = shifted - rounder;
        let (low, high) = (Self::load(&ROOTS_OF_TWO).0, Self::load(&ROOTS_OF_TWO[16..]).0);
        supported!({
            let rest = Self(_mm512_fmsub_ps(self.0, factor.0, rounded.0));
            let root = Self(_mm512_permutex2var_ps(low, _mm512_castps_si512(shifted.0), high));
            Self(_mm512_scalef_ps((root * polynomial(rest, EXP2_NEAR_ZERO)).0, rounded.0))
        })
    }

    #[inline(always)]
    fn rough_exp2_of_product(self, factor: Self) -> Self {
        const ROUND_DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
        let power = (self * factor).0;
        let fraction = Self(supported!(_mm512_reduce_ps::<ROUND_DOWN>(power)));
        Self(supported!(_mm512_scalef_ps(polynomial(fraction, ROUGH_EXP2_OF_FRACTION).0, power)))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> __mmask16 {
        supported!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0))
    }

    #[inline(always)]
    fn not_lt(self, other: Self) -> __mmask16 {
        supported!(_mm512_cmp_ps_mask::<_CMP_NLT_UQ>(self.0, other.0))
    }

    #[inline(always)]
    fn eq(self, other: Self) -> __mmask16 {
        supported!(_mm512_cmp_ps_mask::<_CMP_EQ_OQ>(self.0, other.0))
    }

    #[inline(always)]
    fn select(mask: __mmask16, yes: Self, no: Self) -> Self {
        Self(supported!(_mm512_mask_blend_ps(mask, no.0, yes.0)))
    }

    #[inline(always)]
    fn bits(mask: __mmask16) -> u32 {
        mask.into()
    }

    #[inline(always)]
    fn shuffle_from(sources: [u32; MAX_LANES]) -> __m512i {
        // SAFETY: the array holds a whole vector.
        unsafe { _mm512_loadu_si512(sources.as_ptr().cast()) }
    }

    #[inline(always)]
    fn shuffle(self, shuffle: __m512i) -> Self {
        Self(supported!(_mm512_permutexvar_ps(shuffle, self.0)))
    }

    #[inline(always)]
    fn unzip_lanes(self, next: Self) -> [Self; 2] {
        supported!([
            Self(_mm512_shuffle_ps::<0b10_00_10_00>(self.0, next.0)),
            Self(_mm512_shuffle_ps::<0b11_01_11_01>(self.0, next.0))
        ])
    }

    #[inline(always)]
    fn unzip_blocks(self, next: Self) -> [Self; 2] {
        supported!([
            Self(_mm512_shuffle_f32x4::<0b10_00_10_00>(self.0, next.0)),
            Self(_mm512_shuffle_f32x4::<0b11_01_11_01>(self.0, next.0))
        ])
    }
}
