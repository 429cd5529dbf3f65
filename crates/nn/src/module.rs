//! What any part of a network does.

use gsmax_autograd::{Tape, Tensor};
use gsmax_core::Result;

use crate::Builder;

/// A part of a network, from some `Input` to one tensor.
pub trait Module<Input = Tensor> {
    /// The channels of its output.
    fn width(&self) -> usize;

    /// Runs its ops on the tape.
    fn forward<'a>(&'a self, tape: &mut Tape<'a>, input: Input) -> Result<Tensor>;
}

/// Lays a body out, for images of a height, width and number of channels.
pub type Design<'a> = &'a dyn Fn(&mut Builder, [usize; 3]) -> Result<Box<dyn Module>>;
