//! Vectors in memory, as any floating-point dtype.

use gsmax_core::{DType, Element, Result, View, bf16, f16};

use super::Vector;

/// Evaluates an expression with a name for the [`Stored`] type of a floating-point dtype.
macro_rules! for_dtype {
    ($dtype:expr, $name:ident => $body:expr) => {
        match $dtype {
            gsmax_core::DType::F16 => {
                type $name = gsmax_core::f16;
                $body
            }
            gsmax_core::DType::BF16 => {
                type $name = gsmax_core::bf16;
                $body
            }
            _ => {
                type $name = f32;
                $body
            }
        }
    };
}
pub(crate) use for_dtype;

/// The values of views that have one dtype.
pub(crate) fn on_host<T: Stored, const N: usize>(views: [View<'_>; N]) -> Result<[&[T]; N]> {
    let mut slices: [&[T]; N] = [&[]; N];
    for (slice, view) in slices.iter_mut().zip(views) {
        *slice = view.host()?;
    }
    Ok(slices)
}

/// A float that is widened to `f32` when loaded and rounded to nearest when stored.
///
/// # Safety
/// `Packed<V>` must be `V::LANES` elements, with no padding and no invalid bit pattern.
pub(crate) unsafe trait Stored: Element {
    type Packed<V: Vector>: Copy;

    /// Whether negligible values stay above zero in this type.
    const HOLDS_NEGLIGIBLE: bool = !matches!(Self::DTYPE, DType::F16);

    fn pack<V: Vector>(vector: V) -> Self::Packed<V>;
    /// As `pack`, for what was computed from values of this type alone.
    fn repack<V: Vector>(vector: V) -> Self::Packed<V>;
    fn unpack<V: Vector>(packed: Self::Packed<V>) -> V;

    /// Loads a whole vector from the start of `source`.
    #[inline(always)]
    fn load<V: Vector>(source: &[Self]) -> V {
        let source = source[..V::LANES].as_ptr().cast::<Self::Packed<V>>();
        // SAFETY: the slice has as many bytes, and any are valid.
        Self::unpack(unsafe { source.read_unaligned() })
    }

    /// Stores a whole vector at the start of `target`.
    #[inline(always)]
    fn store<V: Vector>(vector: V, target: &mut [Self]) {
        Self::store_packed::<V>(Self::pack(vector), target);
    }

    #[inline(always)]
    fn store_packed<V: Vector>(packed: Self::Packed<V>, target: &mut [Self]) {
        let target = target[..V::LANES].as_mut_ptr().cast::<Self::Packed<V>>();
        // SAFETY: the slice has as many bytes, and any are valid.
        unsafe { target.write_unaligned(packed) }
    }
}

// SAFETY: every vector is a transparent wrapper around its lanes.
unsafe impl Stored for f32 {
    type Packed<V: Vector> = V;

    #[inline(always)]
    fn pack<V: Vector>(vector: V) -> V {
        vector
    }

    #[inline(always)]
    fn repack<V: Vector>(vector: V) -> V {
        vector
    }

    #[inline(always)]
    fn unpack<V: Vector>(packed: V) -> V {
        packed
    }
}

macro_rules! halves {
    ($($half:ty: $pack:ident $repack:ident $unpack:ident),+) => {$(
        // SAFETY: `Halves` is sixteen bits for each lane.
        unsafe impl Stored for $half {
            type Packed<V: Vector> = V::Halves;

            #[inline(always)]
            fn pack<V: Vector>(vector: V) -> V::Halves {
                vector.$pack()
            }

            #[inline(always)]
            fn repack<V: Vector>(vector: V) -> V::Halves {
                vector.$repack()
            }

            #[inline(always)]
            fn unpack<V: Vector>(packed: V::Halves) -> V {
                V::$unpack(packed)
            }
        }
    )+};
}
halves!(f16: to_f16 to_f16 from_f16, bf16: to_bf16 back_to_bf16 from_bf16);
