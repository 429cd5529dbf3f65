//! A thin tensor and a tape of closures.
//!
//! Each method of [`Tape`] runs one op and, when training, remembers how to undo it.
//! [`Tape::backward`] unwinds those closures, freeing every activation and gradient as soon as it
//! has been used, and leaves the parameters' gradients in one flat buffer.
//!
//! The crate `gsmax-nn` shows how to define a network with it, and train that.

mod ops;
mod parameters;
mod tape;
mod tensor;

pub use ops::batch_norm::{Activation, BatchNorm};
pub use ops::conv::{Conv, Linear};
pub use ops::max_pool::MaxPool;
pub use parameters::{Layout, Parameter, Parameters, Region, Running, Sgd};
pub use tape::Tape;
pub use tensor::Tensor;
