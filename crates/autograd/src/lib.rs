//! A thin tensor, and a tape that sends gradients back through what was done to it.
//!
//! A [`Tensor`] is a buffer on a device with a shape. [`Parameters`] holds a network's weights and
//! their gradients, where a [`Layout`] has made room for them. Each method of a [`Tape`] runs one op
//! at once and, when training, remembers how to undo it. [`Tape::minimise`] then unwinds those steps,
//! and frees each activation as soon as it has been used. [`AdamW`] or [`Sgd`] takes the step.
//!
//! Gradients are summed until the optimiser uses them. So a weight may be used twice or not at all, and
//! several batches may make one step. [`Tape::custom`] adds an op of your own.
//!
//! This fits one number to three:
//!
//! ```
//! use gsmax_autograd::{AdamW, Layout, Parameters, Tape, Tensor};
//! use gsmax_core::{DType, rng::Rng};
//!
//! let device = &gsmax_cpu::device();
//! let mut layout = Layout::default();
//! let guess = layout.add_parameter("guess".into(), &[1]);
//! let mut parameters = Parameters::new(device, &layout, &vec![0.0; layout.flat_len()], DType::F32)?;
//! let mut optimiser = AdamW::new(device, &parameters, &[0.1; 200], Default::default(), |_| Default::default())?;
//! let three = Tensor::new(device.upload(&[3f32])?, &[1])?;
//! for _ in 0..200 {
//!     let mut tape = Tape::training(device, &mut parameters, Rng::new(0), optimiser.counter());
//!     let found = tape.parameter(guess, DType::F32)?;
//!     let loss = tape.squared_error(&found, &three)?;
//!     tape.minimise(&loss)?;
//!     optimiser.step(device, &mut parameters, loss.view())?;
//! }
//! assert!(optimiser.losses(device)?[199] < 1e-4);
//! # Ok::<(), gsmax_core::Error>(())
//! ```
//!
//! The crate `gsmax-nn` lays out layers, and has whole networks.

mod adamw;
mod layout;
mod ops;
mod parameters;
mod sgd;
mod tape;
mod tensor;
mod trace;

pub use adamw::{AdamW, Group};
pub use gsmax_core::ops::adamw::Settings as AdamSettings;
pub use gsmax_core::ops::token_pool::Pooling;
pub use layout::{Layout, Parameter, Region, Running};
pub use ops::batch_norm::{Activation, BatchNorm};
pub use ops::conv::Conv;
pub use ops::embedding::Embedding;
pub use ops::layer_norm::LayerNorm;
pub use ops::linear::{Linear, Then};
pub use ops::max_pool::MaxPool;
pub use parameters::{Arithmetic, Parameters, Role};
pub use sgd::Sgd;
pub use tape::Tape;
pub use tensor::Tensor;
pub use trace::Trace;
