//! The innermost loop: a few rows times one panel, summed in registers.

use gsmax_core::ops::linear::Rounding;

use super::words::Words;
use crate::simd::traffic::prefetch_for_later;
use crate::simd::{MAX_LANES, Vector, vectorized};

/// The most sums of a tile.
pub(super) const SUMS: usize = 12 * 2 * MAX_LANES;

/// The rows of a tile, whose sums take three quarters of the registers.
#[inline(always)]
pub(super) const fn height<V: Vector>() -> usize {
    V::REGISTERS * 3 / 8
}

/// Writes two vectors of sums for each row of a `tile`, in which the rows take turns, a vector of
/// words at a time. Meanwhile it fetches what lies `ahead` into the cache.
pub(super) fn sums<V: Vector>(
    words: Words,
    tile: &[f32],
    panel: &[f32],
    sums: &mut [f32],
    ahead: &[f32],
) {
    // SAFETY: each product is chosen only where the processor has it.
    unsafe {
        match words.rounding {
            Rounding::Bits8 if V::multiplies_bytes() => {
                multiply::<V, 8, true>(tile, panel, sums, ahead)
            }
            Rounding::Bits16 if V::fuses_integer_pairs() => {
                multiply::<V, 16, true>(tile, panel, sums, ahead)
            }
            Rounding::Bits16 if V::HAS_INTEGER_PAIRS => {
                multiply::<V, 16, false>(tile, panel, sums, ahead)
            }
            _ => multiply::<V, 32, false>(tile, panel, sums, ahead),
        }
    }
}

/// # Safety
/// For 8 `BITS` the processor must [multiply bytes](Vector::multiplies_bytes), and for 16 that are `FUSED` it
/// must [have that](Vector::fuses_integer_pairs).
unsafe fn multiply<V: Vector, const BITS: usize, const FUSED: bool>(
    tile: &[f32],
    panel: &[f32],
    target: &mut [f32],
    ahead: &[f32],
) {
    vectorized!(V, {
        let mut sums = [[V::zero(); 2]; 12];
        let (mut line, stride) =
            (ahead.as_ptr(), ahead.len().div_ceil(panel.len() / (2 * V::LANES)));
        let turns = tile.chunks_exact(height::<V>() * V::LANES);
        for (rows, panel) in turns.zip(panel.chunks_exact(2 * V::LANES * V::LANES)) {
            for word in 0..V::LANES {
                prefetch_for_later(line);
                line = line.wrapping_add(stride);
                let factors = &panel[2 * word * V::LANES..];
                let factors = [V::load(factors), V::load(&factors[V::LANES..])];
                for row in 0..height::<V>() {
                    let value = V::splat(rows[row * V::LANES + word]);
                    for (sum, factor) in sums[row].iter_mut().zip(factors) {
                        *sum = match BITS {
                            // SAFETY: the caller vouches for the instruction.
                            8 => unsafe { value.mul_add_bytes(factor, *sum) },
                            // SAFETY: the caller vouches for the instruction.
                            16 => unsafe { value.mul_add_integer_pairs::<FUSED>(factor, *sum) },
                            _ => value.mul_add(factor, *sum),
                        };
                    }
                }
            }
        }
        let target = &mut target[..2 * height::<V>() * V::LANES];
        for at in 0..2 * height::<V>() {
            let sum = sums[at / 2][at % 2];
            if BITS < 32 { sum.integers_as_floats() } else { sum }
                .store(&mut target[at * V::LANES..]);
        }
    });
}
