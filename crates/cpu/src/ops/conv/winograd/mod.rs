//! Winograd's F(4×4, 3×3): a 4×4 block of outputs from 36 products in place of 144.
//!
//! A 6×6 window of the input and each filter are transformed to 36 *points*. At each point the sum
//! over channels is a plain matrix product, and a last transform turns the 36 sums into the block.

mod backward_filter;
mod forward;
mod tiling;
mod transform;

use gsmax_core::ops::conv::Shape;

use self::transform::BLOCK;
use crate::simd::MAX_LANES;

/// The products of a direct convolution, for each one of these.
pub(crate) const SAVING: f64 = 144.0 / 36.0;

/// Whether the transforms pay for themselves. The batch has no say, so that an image's result does
/// not depend on it.
pub(crate) fn suits(shape: &Shape) -> bool {
    let &Shape { height, width, channels, filters, kernel, stride, padding, .. } = shape;
    let is_wide = |count: usize| count >= 32 && count.is_multiple_of(MAX_LANES);
    let covered = height.next_multiple_of(BLOCK) * width.next_multiple_of(BLOCK);
    (kernel, stride, padding) == (3, 1, 1)
        && is_wide(channels)
        && is_wide(filters)
        && covered <= 2 * height * width
}
