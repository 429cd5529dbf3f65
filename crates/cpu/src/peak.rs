//! The most products that the processor can do, which is the yardstick for matrix kernels.

use std::hint::black_box;
use std::time::Instant;

use gsmax_core::DType;
use gsmax_core::backend::Factors;
use gsmax_core::ops::linear::Rounding;

use crate::ops::conv::winograd;
use crate::simd::{Vector, inlined, vectorized};

/// Enough independent sums to hide an instruction's latency, and few enough for any registers.
const SUMS: usize = 12;
const STEPS: usize = 1 << 19;
const TRIES: usize = 9;

/// Multiplications and additions in a second, on all threads, by the instructions that kernels use.
pub(crate) fn operations<V: Vector>(factors: Factors) -> f64 {
    match factors {
        Factors::Convolution(_, shape) if winograd::suits(&shape) => {
            winograd::SAVING * operations::<V>(Factors::Floats(DType::F32))
        }
        Factors::Convolution(dtype, _) => operations::<V>(Factors::Floats(dtype)),
        Factors::Rounded(_, Rounding::Bits8) if V::multiplies_bytes() => {
            // SAFETY: the processor has the instruction.
            4.0 * rate(inlined!(|a: V, b, sum| unsafe { a.mul_add_bytes(b, sum) }))
        }
        Factors::Rounded(..) if V::fuses_integer_pairs() => {
            // SAFETY: the processor has the instruction.
            2.0 * rate(inlined!(|a: V, b, sum| unsafe { a.mul_add_integer_pairs::<true>(b, sum) }))
        }
        Factors::Rounded(..) if V::HAS_INTEGER_PAIRS => {
            // SAFETY: this form needs no more than the vector. The sum is a factor too, or the
            // compiler would multiply only once.
            2.0 * rate(inlined!(|a: V, _, sum| unsafe {
                a.mul_add_integer_pairs::<false>(sum, sum)
            }))
        }
        Factors::Floats(DType::BF16) if V::multiplies_pairs() => {
            // SAFETY: the processor has the instruction.
            2.0 * rate(inlined!(|a: V, b, sum| unsafe { a.mul_add_pairs(b, sum) }))
        }
        _ => rate(inlined!(|a: V, b, sum| a.mul_add(b, sum))),
    }
}

/// The best of a few tries, counting one product and one sum for each lane.
fn rate<V: Vector>(mul_add: impl Fn(V, V, V) -> V + Copy + Sync) -> f64 {
    let spin = || {
        vectorized!(V, {
            let ([a, b], mut sums) = black_box(([V::splat(1e-3); 2], [V::splat(1.0); SUMS]));
            for _ in 0..STEPS {
                for sum in &mut sums {
                    *sum = mul_add(a, b, *sum);
                }
            }
            black_box(sums);
        });
    };
    let try_once = |_| {
        let start = Instant::now();
        let threads = rayon::broadcast(|_| spin()).len();
        (2 * threads * STEPS * SUMS * V::LANES) as f64 / start.elapsed().as_secs_f64()
    };
    (0..TRIES).map(try_once).fold(0.0, f64::max)
}
