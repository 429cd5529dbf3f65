//! Networks and their heads: a small convolutional one, ResNets, wide ones, stacks like Maxout and
//! AlexNet, and the transformers [`Bert`] and [`Vit`].
//!
//! Each is a [`Module`], which takes its layers from a [`Builder`] and runs them on a tape. It holds no
//! values, so one definition serves training, inference and export. A [`Head`] turns logits into a loss.
//!
//! A body of your own is a module too, and `gsmax-train` trains it by a recipe. You can also take
//! each step yourself. This network is a single linear layer, with two neurons for each of two classes:
//!
//! ```
//! use gsmax_autograd::{Parameters, Sgd, Tape, Tensor};
//! use gsmax_core::rng::Rng;
//! use gsmax_core::{DType, Groups};
//! use gsmax_nn::{Builder, Head, HeadSettings, Hidden, Scheme};
//!
//! let device = &gsmax_cpu::device();
//! let mut builder = Builder::new(Scheme::Plain, Hidden::Relu);
//! let linear = builder.linear("linear", 2, 4);
//! let head = Head::new(&HeadSettings::default(), Groups::uniform(4, 2)?)?;
//! let values = builder.initial_values(Rng::new(0));
//! let mut parameters = Parameters::new(device, builder.layout(), &values, DType::F32)?;
//!
//! let x = Tensor::new(device.upload(&[1f32, 0.0, 0.0, 1.0])?, &[2, 2])?;
//! let (labels, rates) = (device.upload(&[0u32, 1])?, device.upload(&[0.5f32; 50])?);
//! let sgd = Sgd { momentum: 0.9, nesterov: true, weight_decay: 0.0 };
//! let mut losses = Vec::new();
//! for step in 0..50u32 {
//!     let step = device.upload(&[step])?;
//!     let mut tape = Tape::training(device, &mut parameters, Rng::new(1), step.view());
//!     let logits = tape.linear(&x, linear)?;
//!     let loss = head.loss(device, logits.view(), labels.view(), None)?;
//!     losses = device.download::<f32>(loss.losses.view())?;
//!     tape.backward(logits, loss.dlogits)?;
//!     parameters.update(device, sgd, rates.view(), step.view())?;
//! }
//! assert!(losses.iter().all(|&loss| loss < 0.01));
//! # Ok::<(), gsmax_core::Error>(())
//! ```

mod architecture;
mod bert;
mod builder;
mod head;
mod inputs;
mod last_layer;
mod modern_bert;
mod module;
mod network;
mod resnet;
mod siglip;
mod small;
mod stack;
mod tensors;
mod transformer;
mod vit;
mod weights;
mod wide_resnet;

pub use architecture::{Architecture, HiddenGsmax, StackLayer, StackSettings};
pub use bert::{Bert, BertShape};
pub use builder::{Builder, Hidden, Scheme};
pub use head::{FinerSettings, Head, HeadKind, HeadSettings, Loss, NeighbourSettings};
pub use inputs::{Pictures, Texts};
pub use last_layer::LastLayer;
pub use modern_bert::{Horizon, ModernBert};
pub use module::{Design, Module};
pub use network::{Blueprint, Body, Network, Output};
pub use resnet::{Resnet, ResnetShape};
pub use siglip::{SiglipPictures, SiglipTexts};
pub use stack::{Layer, Plan, Window};
pub use tensors::{Stored, Tensors};
pub use transformer::{BlockShape, Tower, Transformer};
pub use vit::{Vit, VitShape};
pub use weights::Weights;
