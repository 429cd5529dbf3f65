//! What the body of any network does.

use gsmax_autograd::{Tape, Tensor};
use gsmax_core::Result;

use crate::Builder;

/// The body of a network: all that comes before its global average and its last layer.
pub trait Module {
    /// The channels of its output.
    fn width(&self) -> usize;

    /// From a batch of images to their maps, with channels last. It uses each parameter once.
    fn forward<'a>(&'a self, tape: &mut Tape<'a>, images: Tensor) -> Result<Tensor>;
}

/// Lays a body out, for images of a height, width and number of channels.
pub type Design<'a> = &'a dyn Fn(&mut Builder, [usize; 3]) -> Result<Box<dyn Module>>;
