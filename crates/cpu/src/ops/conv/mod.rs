//! Convolution as an implicit matrix product.
//!
//! All three directions multiply a matrix of image patches by a dense one. The patches are never
//! built: element `(i, k)` is read from a zero-padded image at `rows[i] + terms[k]`, so two small
//! tables of offsets express any kernel, stride and padding, and the transpose is a swap.
//! Wide 3×3 layers take [`winograd`]'s shorter way, on the same product.

mod backward_data;
mod backward_filter;
mod forward;
mod images;
mod operands;
pub(crate) mod winograd;
